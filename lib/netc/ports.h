#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <string_view>
#include <vector>

#include "caffe/import.h"
#include "graph/graph.h"

namespace netc {

using caffe::InputInfo;

enum class OutputKind {
  kValues,
  kProbabilities,  // A Softmax gives them.
  kDetections,     // Rows of image, label, score and the box's corners.
  kClassMap,       // An ArgMax gives each pixel's class.
};

struct OutputInfo {
  std::string name;
  Shape shape;  // At the inputs' declared shapes. For detections, the most that there can be.
  OutputKind kind = OutputKind::kValues;
  Index classes = 0;              // How many it tells apart, if it is about classes at all.
  bool background_first = false;  // Whether class 0 is never detected, so that a list of labels may leave it out.
};

std::vector<InputInfo> describe_inputs(const Graph& graph);
std::vector<OutputInfo> describe_outputs(const Graph& graph);

std::vector<Shape> declared_shapes(const std::vector<InputInfo>& inputs);

// Throws, and lists the inputs, if none has the name.
std::size_t input_index(const std::vector<InputInfo>& inputs, std::string_view name);

// "'data', 'label'", for a message.
template <class Info>
std::string list_names(const std::vector<Info>& ports) {
  std::vector<std::string> names;
  names.reserve(ports.size());
  for (const Info& port : ports) names.push_back("'" + port.name + "'");
  return names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace netc
