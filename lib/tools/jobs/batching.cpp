#include "jobs/batching.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "api/footprint.h"
#include "graph/items.h"
#include "graph/ports.h"

namespace netc {
namespace {

// Says whether the net takes that size.
bool set_batch(Graph& graph, std::size_t input, Index batch) {
  std::vector<Shape> shapes = declared_shapes(describe_inputs(graph));
  shapes[input].front() = batch;
  return try_resize_inputs(graph, shapes);
}

}  // namespace

bool items_stay_apart(Graph graph, std::size_t input, Index batch) {
  Graph alone = graph;
  if (!set_batch(alone, input, 1) || !set_batch(graph, input, batch)) return false;
  std::vector<bool> from_input(graph.values.size());
  from_input[graph.inputs[input].value] = true;
  for (const Node& node : graph.nodes) {
    if (std::ranges::none_of(node.inputs, [&](ValueId value) { return from_input[value]; })) continue;
    if (!keeps_items_apart(graph, node)) return false;
    for (const ValueId value : node.outputs) {
      from_input[value] = true;
      Shape expected = alone.shape(value);
      if (expected.empty() || std::exchange(expected.front(), batch) != 1 || expected != graph.shape(value))
        return false;
    }
  }
  return std::ranges::all_of(graph.outputs, [&](const Port& output) { return from_input[output.value]; });
}

Index worthwhile_batch(const Graph& graph, Device device) {
  constexpr Index kLargest = 16;
  constexpr Index kWeightBytesForAnItem = 8 << 20;
  if (device != Device::kCpu) return device == Device::kReference ? 1 : kLargest / 2;
  const Index batch = std::clamp<Index>(footprint_of(graph).weights / kWeightBytesForAnItem, 1, kLargest);
  return static_cast<Index>(std::bit_floor<std::size_t>(batch));
}

}  // namespace netc
