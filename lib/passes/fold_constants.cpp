#include "passes/fold_constants.h"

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
  std::vector<Tensor> results;
  for (const ValueId output : node.outputs) results.push_back(Tensor::shape_only(graph.shape(output)));
  return results;
}

Index fold(Graph& graph, bool sized) {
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
