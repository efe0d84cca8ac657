#pragma once

#include <string>

#include "apps/workspace.h"
#include "onnx/drawing.h"
#include "onnx/export.h"

namespace netc::test {

// Fails the test unless ONNX's checker passes the models in these folders (shell words), and ONNX Runtime reproduces
// their test data.
void check_in_onnxruntime(const Workspace& workspace, const std::string& folders);

// Gathers exported graphs, since starting Python takes longer than running hundreds of them.
class Trials {
 public:
  // With the reference's results for seeded inputs from -1 to 1: at the declared shapes, and at those of three others
  // that the free axes allow and the graph takes.
  void add(const std::string& name, const Graph& graph, const OnnxOptions& options = {},
           Index most_bytes = onnx::kMostFileBytes);
  // Both with and without `dynamic`.
  void add_both(const std::string& name, const Graph& graph);
  // The same for so many seeds. `draw` gives the outputs.
  void add_drawings(const std::string& name, std::uint32_t count, Values (*draw)(Drawing&));

  // How many sets of inputs have shapes other than the declared ones.
  Index resized() const { return resized_; }
  const Workspace& workspace() const { return workspace_; }

  void check() const { check_in_onnxruntime(workspace_, "*"); }

 private:
  Workspace workspace_;
  Index resized_ = 0;
  std::uint32_t seed_ = 0;
};

}  // namespace netc::test
