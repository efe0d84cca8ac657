#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <string_view>
#include <vector>

#include "graph/graph.h"

namespace netc {

std::vector<InputInfo> describe_inputs(const Graph& graph);
std::vector<OutputInfo> describe_outputs(const Graph& graph);

std::vector<Shape> declared_shapes(const std::vector<InputInfo>& inputs);
std::vector<Shape> shapes_of(std::span<const Tensor> tensors);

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
