#include "verify/comparison.h"

#include <algorithm>

#include "graph/ports.h"
#include "reference/evaluate.h"

namespace netc {
namespace {

bool only_moves_values(const Operator& op) {
  const auto* elementwise = std::get_if<op::Elementwise>(&op);
  return is_any_of<op::Reshape, op::Transpose, op::Split, op::Crop, op::Concat, op::Slice, op::Expand>(op) ||
         (elementwise != nullptr && elementwise->steps.empty());
}

}  // namespace

std::vector<Tensor> mark_positions(Graph graph, std::span<const Tensor> inputs) {
  resize_inputs(graph, shapes_of(inputs));
  std::vector<Tensor> marks(graph.values.size());
  const auto is_marked = [&](ValueId value) { return marks[value].has_values(); };
  for (const Node& node : graph.nodes) {
    if (is_any_of<op::TopK, op::Pool>(node.op) && node.outputs.size() == 2)
      marks[node.outputs[1]] = Tensor::filled(graph.shape(node.outputs[1]), 1);
    if (!only_moves_values(node.op) || std::ranges::none_of(node.inputs, is_marked)) continue;
    std::vector<Tensor> arguments = map_each(node.inputs, [&](const ValueId input) {
      return is_marked(input) ? marks[input] : Tensor::filled(graph.shape(input), 0);
    });
    const std::vector<Tensor> moved = reference::evaluate(node.op, arguments);
    for (std::size_t i = 0; i < moved.size(); ++i) marks[node.outputs[i]] = moved[i];
  }
  return marks;
}

}  // namespace netc
