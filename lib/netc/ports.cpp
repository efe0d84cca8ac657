#include "netc/ports.h"

#include <algorithm>

#include "graph/uses.h"

namespace netc {
namespace {

OutputKind kind_from(const Operator& writer) {
  if (std::holds_alternative<op::Softmax>(writer)) return OutputKind::kProbabilities;
  if (std::holds_alternative<op::DetectionOutput>(writer)) return OutputKind::kDetections;
  return OutputKind::kValues;
}

}  // namespace

std::vector<InputInfo> describe_inputs(const Graph& graph) {
  const std::vector<Uses> uses = find_uses(graph);
  std::vector<InputInfo> inputs;
  for (const Port& port : graph.inputs) {
    const Uses& use = uses[port.value];
    inputs.push_back({port.name, graph.shape(port.value), use.is_output || !use.readers.empty()});
  }
  return inputs;
}

std::vector<OutputInfo> describe_outputs(const Graph& graph) {
  const std::vector<Uses> uses = find_uses(graph);
  std::vector<OutputInfo> outputs;
  for (const Port& port : graph.outputs) {
    const Index writer = uses[port.value].writer;
    outputs.push_back({port.name, graph.shape(port.value),
                       writer == kNoNode ? OutputKind::kValues : kind_from(graph.nodes[writer].op)});
  }
  return outputs;
}

std::vector<Shape> declared_shapes(const std::vector<InputInfo>& inputs) {
  std::vector<Shape> shapes(inputs.size());
  std::ranges::transform(inputs, shapes.begin(), &InputInfo::shape);
  return shapes;
}

std::size_t input_index(const std::vector<InputInfo>& inputs, std::string_view name) {
  const auto input = std::ranges::find(inputs, name, &InputInfo::name);
  if (input == inputs.end()) fail(ErrorKind::kInput, "the net has no input '{}'; it has {}", name, list_names(inputs));
  return input - inputs.begin();
}

}  // namespace netc
