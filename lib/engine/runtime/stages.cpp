#include "runtime/stages.h"

#include <algorithm>
#include <set>

#include "graph/uses.h"

namespace netc {

std::vector<Stage> split_into_stages(const Graph& graph) {
  std::vector<std::size_t> made_in(graph.values.size(), 0);
  std::vector<std::size_t> sized_in(graph.values.size(), 0);
  std::vector<std::vector<Node>> nodes(1);
  std::vector<std::set<ValueId>> taken(1);
  std::set<ValueId> handed_on;
  for (const Node& node : graph.nodes) {
    std::size_t stage = 0;
    for (const ValueId input : node.inputs) stage = std::max(stage, sized_in[input]);
    nodes.resize(std::max(nodes.size(), stage + 1));
    taken.resize(nodes.size());
    nodes[stage].push_back(node);
    for (const ValueId input : node.inputs) {
      if (made_in[input] == stage || graph.constant(input) != nullptr) continue;
      taken[stage].insert(input);
      handed_on.insert(input);
    }
    for (const ValueId output : node.outputs) {
      made_in[output] = stage;
      sized_in[output] = stage + (has_counted_outputs(node.op) ? 1 : 0);
    }
  }
  for (const Port& output : graph.outputs) handed_on.insert(output.value);

  std::vector<Stage> stages(nodes.size());
  for (const ValueId value : handed_on) stages[made_in[value]].outputs.push_back(value);
  for (std::size_t i = 0; i < stages.size(); ++i) {
    Stage& stage = stages[i];
    stage.graph = {graph.name, graph.layers, graph.values, std::move(nodes[i]),
                   i == 0 ? graph.inputs : std::vector<Port>()};
    for (const ValueId value : taken[i]) stage.graph.inputs.push_back({"", value});
    for (const Port& input : stage.graph.inputs) stage.inputs.push_back(input.value);
    for (const ValueId value : stage.outputs) stage.graph.outputs.push_back({"", value});
    remove_unused(stage.graph);
  }
  return stages;
}

}  // namespace netc
