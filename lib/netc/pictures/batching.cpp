#include "netc/pictures/batching.h"

#include <algorithm>

#include "netc/footprint.h"
#include "netc/ports.h"

namespace netc {
namespace {

// Any other operator that mixes the items also changes the size of the first axis.
bool may_mix_items(const Operator& op) {
  if (const auto* softmax = std::get_if<op::Softmax>(&op)) return softmax->axis == 0;
  if (const auto* best = std::get_if<op::TopK>(&op)) return best->axis == 0;
  return has_counted_outputs(op) || std::holds_alternative<op::Recurrent>(op) ||
         std::holds_alternative<op::Gather>(op) || std::holds_alternative<op::Positions>(op);
}

// Says whether the net takes that size.
bool set_batch(Graph& graph, std::size_t input, Index batch) {
  std::vector<Shape> shapes = declared_shapes(describe_inputs(graph));
  shapes[input].front() = batch;
  try {
    resize_inputs(graph, shapes);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

bool items_stay_apart(Graph graph, std::size_t input, Index batch) {
  Graph alone = graph;
  if (!set_batch(alone, input, 1) || !set_batch(graph, input, batch)) return false;
  std::vector<bool> from_input(graph.values.size());
  from_input[graph.inputs[input].value] = true;
  for (const Node& node : graph.nodes) {
    if (std::ranges::none_of(node.inputs, [&](ValueId value) { return from_input[value]; })) continue;
    if (may_mix_items(node.op)) return false;
    for (const ValueId value : node.outputs) {
      from_input[value] = true;
      Shape expected = alone.shape(value);
      if (expected.empty() || std::exchange(expected.front(), batch) != 1 || expected != graph.shape(value))
        return false;
    }
  }
  return std::ranges::all_of(graph.outputs, [&](const Port& output) { return from_input[output.value]; });
}

Index worthwhile_batch(const Graph& graph, std::size_t input) {
  constexpr Index kLargest = 16;
  const Footprint bytes = footprint_of(graph);
  const Index item_bytes = bytes.values / graph.shape(graph.inputs[input].value).front();
  return std::clamp<Index>(bytes.weights / (4 * std::max<Index>(item_bytes, 1)), 1, kLargest);
}

}  // namespace netc
