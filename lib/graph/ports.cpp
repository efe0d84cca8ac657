#include "graph/ports.h"

#include <algorithm>

#include "base/colors_last.h"
#include "graph/uses.h"

namespace netc {
namespace {

void interpret(const Graph& graph, const Node& writer, ValueId value, OutputInfo& output) {
  if (std::holds_alternative<op::Softmax>(writer.op)) {
    output.kind = OutputKind::kProbabilities;
  } else if (const auto* ssd = std::get_if<op::DetectionOutput>(&writer.op)) {
    output = {output.name, output.shape, OutputKind::kDetections, ssd->classes, ssd->background == 0};
  } else if (const auto* yolo = std::get_if<op::YoloOutput>(&writer.op)) {
    output = {output.name, output.shape, OutputKind::kDetections, yolo->classes + 1, true};
  } else if (const auto* selection = std::get_if<op::SelectBoxes>(&writer.op)) {
    output = {output.name, output.shape, OutputKind::kDetections, selection->classes};
  } else if (const auto* best = std::get_if<op::TopK>(&writer.op);
             best && best->axis == 1 && value == writer.outputs[1]) {
    output = {output.name, output.shape, OutputKind::kClassMap, graph.shape(writer.inputs[0])[1]};
  }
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
  // A net that takes images with their channels last gives its maps so too.
  const bool interleaves = !graph.inputs.empty() && has_colors_last(graph.shape(graph.inputs[0].value));
  std::vector<OutputInfo> outputs;
  for (const Port& port : graph.outputs) {
    const Shape& shape = graph.shape(port.value);
    outputs.push_back({.name = port.name, .shape = shape, .classes = shape.size() >= 2 ? shape[1] : 0});
    if (interleaves && shape.size() == 4 && shape[2] > 1) outputs.back().classes = shape[3];
    if (const Index writer = uses[port.value].writer; writer != kNoNode) {
      interpret(graph, graph.nodes[writer], port.value, outputs.back());
    }
    outputs.back().type = port.type;
  }
  return outputs;
}

std::vector<Shape> declared_shapes(const std::vector<InputInfo>& inputs) {
  std::vector<Shape> shapes(inputs.size());
  std::ranges::transform(inputs, shapes.begin(), &InputInfo::shape);
  return shapes;
}

std::vector<Shape> shapes_of(std::span<const Tensor> tensors) {
  std::vector<Shape> shapes(tensors.size());
  std::ranges::transform(tensors, shapes.begin(), &Tensor::shape);
  return shapes;
}

std::size_t input_index(const std::vector<InputInfo>& inputs, std::string_view name) {
  const auto input = std::ranges::find(inputs, name, &InputInfo::name);
  if (input == inputs.end()) fail(ErrorKind::kInput, "the net has no input '{}'; it has {}", name, list_names(inputs));
  return input - inputs.begin();
}

}  // namespace netc
