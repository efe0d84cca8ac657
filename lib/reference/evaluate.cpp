#include "reference/evaluate.h"

#include <algorithm>

#include "base/available_memory.h"
#include "graph/shape_rules.h"
#include "graph/uses.h"
#include "reference/compute.h"

namespace netc::reference {

std::vector<Tensor> evaluate(const Operator& op, std::span<const Tensor> inputs) {
  std::vector<Shape> input_shapes;
  for (Index i = 0; i < std::ssize(inputs); ++i) {
    if (!inputs[i].has_values() && inputs[i].size() > 0 && !reads_shape_only(op, i)) {
      fail(ErrorKind::kModel, "its input of shape {} has no values", to_string(inputs[i].shape()));
    }
    input_shapes.push_back(inputs[i].shape());
  }
  const std::vector<Shape> shapes = output_shapes(op, input_shapes);
  if (!std::holds_alternative<op::Reshape>(op) && !has_counted_outputs(op)) {
    Index count = 0;
    for (const Shape& shape : shapes) count += element_count(shape);
    if (count == 0) {  // The other axes of an empty blob can be long enough to make any walk over them hang.
      Outputs outputs(shapes.size());
      std::ranges::transform(shapes, outputs.begin(), Tensor::uninitialized);
      return outputs;
    }
    require_memory(count * Index{sizeof(float)}, "its results");
  }
  return std::visit([&](const auto& each) { return compute(each, inputs, shapes); }, op);
}

std::vector<Tensor> run(const Graph& graph, std::span<const Tensor> inputs,
                        const std::function<void(const Node&)>& after_each) {
  if (inputs.size() != graph.inputs.size()) {
    fail(ErrorKind::kInput, "the net takes {} inputs, but got {}", graph.inputs.size(), inputs.size());
  }
  std::vector<Tensor> values =
      map_each(graph.values, [&](const Value& value) { return value.constant.value_or(Tensor()); });
  for (std::size_t i = 0; i < inputs.size(); ++i) values[graph.inputs[i].value] = inputs[i];

  const std::vector<Uses> uses = find_uses(graph);
  for (Index position = 0; position < std::ssize(graph.nodes); ++position) {
    const Node& node = graph.nodes[position];
    std::vector<Tensor> arguments(node.inputs.size());
    std::ranges::transform(node.inputs, arguments.begin(), [&](ValueId id) { return values[id]; });
    Outputs results = within(graph.locate(node), [&] { return evaluate(node.op, arguments); });
    for (std::size_t i = 0; i < results.size(); ++i) values[node.outputs[i]] = std::move(results[i]);
    for (const ValueId id : node.inputs) {
      if (uses[id].readers.back() == position && !uses[id].is_output) values[id] = {};
    }
    if (after_each) after_each(node);
  }

  Outputs outputs(graph.outputs.size());
  std::ranges::transform(graph.outputs, outputs.begin(), [&](const Port& port) { return values[port.value]; });
  return outputs;
}

}  // namespace netc::reference
