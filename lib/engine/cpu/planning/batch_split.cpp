#include "cpu/planning/batch_split.h"

#include <algorithm>

#include "graph/items.h"
#include "graph/uses.h"

namespace netc::cpu {
namespace {

bool has_items(const Shape& shape, Index items) {
  return !shape.empty() && shape[0] == items && element_count(shape) > 0;
}

struct Cut {
  Index nodes = 0;
  Index groups = 1;
};

// After the node at which most trips to memory have been saved.
Cut choose_cut(const Graph& graph, Index items, const Machine& machine) {
  const Index cache_floats = 8 * machine.l2_bytes / kFloatBytes;  // Of the last cache, what one net can count on.

  Cut best;
  Cut cut;
  double most_saved = 0;
  double saved = 0;
  const std::vector<Uses> uses = find_uses(graph);
  std::vector<Index> last_needed(graph.nodes.size() + 1);  // By node, the floats that none after it reads.
  Index crossing = 0;
  for (const Node& node : graph.nodes) {
    if (!keeps_items_apart(graph, node)) break;
    Index blobs = 0;
    Index weights = 0;
    for (const auto* values : {&node.inputs, &node.outputs}) {
      for (const ValueId value : *values) {
        const bool is_constant = graph.constant(value) != nullptr;
        if (!is_constant && !has_items(graph.shape(value), items)) return best;
        (is_constant ? weights : blobs) += element_count(graph.shape(value));
      }
    }
    cut = {cut.nodes + 1, std::clamp(ceil_div(4 * blobs, cache_floats), cut.groups, items)};
    saved += static_cast<double>(blobs > cache_floats ? blobs : 0) -
             static_cast<double>(weights) * static_cast<double>(cut.groups - 1) / 2;
    // What crosses the cut is copied twice, mostly transposed.
    for (const ValueId output : node.outputs) {
      const Uses& use = uses[output];
      crossing += element_count(graph.shape(output));
      last_needed[use.is_output || use.readers.empty() ? graph.nodes.size() : use.readers.back()] +=
          element_count(graph.shape(output));
    }
    crossing -= last_needed[cut.nodes - 1];
    const double net_saved = saved - 4 * static_cast<double>(crossing);
    if (net_saved <= most_saved) continue;
    most_saved = net_saved;
    best = cut;
  }
  return best;
}

// False if some value does not follow the batch, as after a Reshape to a fixed size.
bool resize_batch(Graph& graph, Index items) {
  const auto with_items = [&](Shape shape) {
    shape[0] = items;
    return shape;
  };
  const std::vector<Value> before = graph.values;
  std::vector<Shape> shapes =
      map_each(graph.inputs, [&](const Port& input) { return with_items(graph.shape(input.value)); });
  if (!try_resize_inputs(graph, shapes)) return false;
  return std::ranges::equal(before, graph.values, [&](const Value& old, const Value& value) {
    return old.constant || value.shape == with_items(old.shape);
  });
}

}  // namespace

std::optional<BatchSplit> split_batch(const Graph& graph, const Machine& machine) {
  if (graph.inputs.empty() || graph.shape(graph.inputs[0].value).empty()) return {};
  const Index items = graph.shape(graph.inputs[0].value)[0];
  const auto is_batch = [&](const Port& input) { return has_items(graph.shape(input.value), items); };
  if (items < 2 || !machine.splits_batches || !std::ranges::all_of(graph.inputs, is_batch)) return {};
  const Cut cut = choose_cut(graph, items, machine);
  if (cut.nodes == 0) return {};

  BatchSplit split{items, ceil_div(items, cut.groups), graph, graph};
  split.front.nodes.resize(cut.nodes);
  split.front.outputs.clear();
  split.back.nodes.erase(split.back.nodes.begin(), split.back.nodes.begin() + cut.nodes);
  const std::vector<Uses> uses = find_uses(split.back);
  for (const Node& node : split.front.nodes) {
    for (const ValueId value : node.outputs) {
      if (uses[value].readers.empty() && !uses[value].is_output) continue;
      split.front.outputs.push_back({"", value});
      split.back.inputs.push_back({"", value});
    }
  }
  remove_unused(split.front);
  remove_unused(split.back);
  if (!resize_batch(split.front, split.group_items)) return {};
  return split;
}

}  // namespace netc::cpu
