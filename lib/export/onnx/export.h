#pragma once

#include <string>
#include <vector>

#include "netc/options.h"
#include "onnx/encoding.h"
#include "onnx/free_axes.h"

namespace netc::onnx {

// A graph in ONNX's standard operators, ready to be written.
class Export {
 public:
  // Throws, naming the layer, for what ONNX cannot express.
  Export(Graph graph, const OnnxOptions& options);
  Export(const Export&) = delete;
  Export& operator=(const Export&) = delete;

  const Network& network() const { return network_; }
  // Sentences for the user.
  const std::vector<std::string>& notes() const { return free_.notes; }
  // As the file computes it.
  const Graph& graph() const { return graph_; }
  // Other sizes that its inputs may have. Empty if no axis is free.
  const std::vector<Shape>& other_shapes() const { return free_.other_shapes; }

 private:
  Graph graph_;
  FreeAxes free_;
  Graph mapped_;
  Network network_;
};

}  // namespace netc::onnx
