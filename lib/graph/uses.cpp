#include "graph/uses.h"

#include <algorithm>

namespace netc {

std::vector<Uses> find_uses(const Graph& graph) {
  std::vector<Uses> uses(graph.values.size());
  for (Index i = 0; i < std::ssize(graph.nodes); ++i) {
    for (const ValueId input : graph.nodes[i].inputs) uses[input].readers.push_back(i);
    for (const ValueId output : graph.nodes[i].outputs) uses[output].writer = i;
  }
  for (const Port& output : graph.outputs) uses[output.value].is_output = true;
  return uses;
}

void remove_unused(Graph& graph) {
  std::vector<bool> needed(graph.values.size());
  for (const Port& output : graph.outputs) needed[output.value] = true;
  const auto is_needed = [&](const Node& node) {
    return std::ranges::any_of(node.outputs, [&](ValueId output) { return needed[output]; });
  };
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (!is_needed(*node)) continue;
    for (const ValueId input : node->inputs) needed[input] = true;
  }
  std::erase_if(graph.nodes, [&](const Node& node) { return !is_needed(node); });

  std::vector<Value> kept;
  std::vector<ValueId> new_ids(graph.values.size(), -1);
  const auto keep = [&](ValueId& id) {
    if (new_ids[id] < 0) {
      new_ids[id] = std::ssize(kept);
      kept.push_back(std::move(graph.values[id]));
    }
    id = new_ids[id];
  };
  for (Port& input : graph.inputs) keep(input.value);
  for (Node& node : graph.nodes) {
    std::ranges::for_each(node.inputs, keep);
    std::ranges::for_each(node.outputs, keep);
  }
  for (Port& output : graph.outputs) keep(output.value);
  graph.values = std::move(kept);
}

}  // namespace netc
