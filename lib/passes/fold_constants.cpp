#include "passes/fold_constants.h"

#include <map>
#include <numeric>
#include <optional>

#include "graph/uses.h"
#include "reference/evaluate.h"

namespace netc {
namespace {

// The node's results, or nothing if they depend on what only a run can tell.
std::optional<std::vector<Tensor>> evaluate_now(const Graph& graph, const Node& node, bool sized) {
  if (has_counted_outputs(node.op)) return std::nullopt;  // Their shapes in the graph must remain capacities.
  if (std::holds_alternative<op::Custom>(node.op)) return std::nullopt;  // It may give other values at each run.
  std::vector<Tensor> inputs;
  bool has_values = true;
  for (Index i = 0; i < std::ssize(node.inputs); ++i) {
    const Tensor* constant = graph.constant(node.inputs[i]);
    const bool shape_only = reads_shape_only(node.op, i);
    if (constant == nullptr && !(sized && shape_only)) return std::nullopt;
    inputs.push_back(shape_only ? Tensor::shape_only(graph.shape(node.inputs[i])) : *constant);
    has_values = has_values && (shape_only || constant->has_values());
  }
  if (has_values) return within(graph.locate(node), [&] { return reference::evaluate(node.op, inputs); });
  return map_each(node.outputs, [&](const ValueId output) { return Tensor::shape_only(graph.shape(output)); });
}

// Each layer transposes its matrix, so those that share one would otherwise each get a copy.
void share_transposes(Graph& graph) {
  std::vector<ValueId> stand_ins(graph.values.size());
  std::iota(stand_ins.begin(), stand_ins.end(), 0);
  std::map<std::pair<ValueId, Shape>, ValueId> firsts;
  for (Node& node : graph.nodes) {
    for (ValueId& input : node.inputs) input = stand_ins[input];
    const auto* transpose = std::get_if<op::Transpose>(&node.op);
    if (transpose == nullptr || graph.constant(node.inputs[0]) == nullptr) continue;
    stand_ins[node.outputs[0]] = firsts.try_emplace({node.inputs[0], transpose->order}, node.outputs[0]).first->second;
  }
  for (Port& output : graph.outputs) output.value = stand_ins[output.value];
  std::erase_if(graph.nodes, [&](const Node& node) { return stand_ins[node.outputs[0]] != node.outputs[0]; });
}

Index fold(Graph& graph, bool sized) {
  share_transposes(graph);
  std::vector<Index> needs;
  for (const Uses& uses : find_uses(graph)) needs.push_back(std::ssize(uses.readers) + (uses.is_output ? 1 : 0));
  Index folded = 0;
  for (Node& node : graph.nodes) {
    std::optional<std::vector<Tensor>> results = evaluate_now(graph, node, sized);
    if (!results) continue;
    for (std::size_t i = 0; i < results->size(); ++i) graph.values[node.outputs[i]].constant = std::move((*results)[i]);
    for (const ValueId input : node.inputs) {
      if (--needs[input] == 0) graph.values[input].constant.reset();  // At once, which keeps the peak low.
    }
    node.outputs.clear();
    ++folded;
  }
  remove_unused(graph);
  return folded;
}

}  // namespace

Index fold_constants(Graph& graph) { return fold(graph, false); }

Index fold_sized_constants(Graph& graph) { return fold(graph, true); }

}  // namespace netc
