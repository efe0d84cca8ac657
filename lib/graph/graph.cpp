#include "graph/graph.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "graph/shape_rules.h"

namespace netc {

ValueId Graph::add_input(std::string input_name, Shape shape) {
  check_shape(shape);
  inputs.push_back({std::move(input_name), std::ssize(values)});
  values.push_back({std::move(shape)});
  return inputs.back().value;
}

ValueId Graph::add_constant(Tensor tensor) {
  values.push_back({tensor.shape(), std::move(tensor)});
  return std::ssize(values) - 1;
}

std::vector<ValueId> Graph::add_outputs_of(const Operator& op, std::span<const ValueId> node_inputs) {
  std::vector<ValueId> ids;
  for (Shape& output : output_shapes(op, shapes(node_inputs))) {
    ids.push_back(std::ssize(values));
    values.push_back({std::move(output)});
  }
  return ids;
}

ValueId Graph::add_node(Operator op, std::vector<ValueId> node_inputs, std::vector<LayerId> source_layers) {
  std::vector<ValueId> node_outputs = add_outputs_of(op, node_inputs);
  nodes.push_back({std::move(op), std::move(node_inputs), std::move(node_outputs), std::move(source_layers)});
  return nodes.back().outputs.front();
}

std::vector<Shape> Graph::shapes(std::span<const ValueId> ids) const {
  return map_each(ids, [&](const ValueId id) { return shape(id); });
}

Location Graph::locate(const Node& node) const {
  if (node.layers.empty()) return {.layer = std::string(operator_name(node.op))};
  const SourceLayer& layer = layers[node.layers.front()];
  return {.line = layer.line, .layer = layer.name};
}

bool try_resize_inputs(Graph& graph, std::span<const Shape> shapes) {
  try {
    resize_inputs(graph, shapes);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::vector<Shape> shapes_at(const Graph& graph, std::span<const Shape> shapes) {
  std::vector<Shape> all(graph.values.size());
  std::ranges::transform(graph.values, all.begin(), &Value::shape);
  for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
    Shape& declared = all[graph.inputs[i].value];
    if (shapes[i].size() != declared.size()) {
      fail(ErrorKind::kInput, "the input '{}' takes {} axes, as in {}, but got {}", graph.inputs[i].name,
           declared.size(), to_string(declared), to_string(shapes[i]));
    }
    check_shape(shapes[i]);
    for (const Index axis : graph.inputs[i].fixed_axes) {
      if (shapes[i][axis] == declared[axis]) continue;
      fail(ErrorKind::kModel, "the model fixes axis {} of '{}' at {}; give that size, or load its ONNX file with {}",
           axis, graph.inputs[i].name, declared[axis],
           OptionUse{Option::kInputShape, fmt::format("{}", fmt::join(shapes[i], ",")), graph.inputs[i].name});
    }
    declared = shapes[i];
  }
  std::vector<Shape> inputs;
  for (const Node& node : graph.nodes) {
    inputs.resize(node.inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i] = all[node.inputs[i]];
    auto outputs = within(graph.locate(node), [&] { return output_shapes(node.op, inputs); });
    for (std::size_t i = 0; i < outputs.size(); ++i) all[node.outputs[i]] = std::move(outputs[i]);
  }
  return all;
}

void resize_inputs(Graph& graph, std::span<const Shape> shapes) {
  std::vector<Shape> all = shapes_at(graph, shapes);
  for (std::size_t i = 0; i < all.size(); ++i) graph.values[i].shape = std::move(all[i]);
}

void refuse_custom_layers(const Graph& graph, std::string_view limit) {
  for (const Node& node : graph.nodes) {
    if (!std::holds_alternative<op::Custom>(node.op)) continue;
    throw Error(ErrorKind::kModel,
                diagnose("it is a custom layer, which {}; choose outputs that come before it", limit),
                graph.locate(node));
  }
}

}  // namespace netc
