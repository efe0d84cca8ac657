#include <algorithm>
#include <numeric>

#include "passes/rewrites.h"

namespace netc::passes {
namespace {

bool all_zero(const Shape& sizes) { return std::ranges::count(sizes, 0) == std::ssize(sizes); }

bool does_nothing(const Step& step) {
  return step.alpha == 1 && (step.function == Function::kPow || (step.function == Function::kLinear && step.beta == 0));
}

// Each is asked only about a node that has one input.
bool is_identity(const op::Elementwise& op) { return op.steps.empty(); }
bool is_identity(const op::Concat& /*op*/) { return true; }
bool is_identity(const op::Split& op) { return op.parts == 1; }
bool is_identity(const op::Transpose& op) { return std::ranges::is_sorted(op.order); }
bool is_identity(const op::Crop& op) { return all_zero(op.before) && all_zero(op.after); }
bool is_identity(const op::Pad& op) { return op.formulas.empty() && all_zero(op.before) && all_zero(op.after); }
bool is_identity(const op::Resize& op) {
  return op.size.empty() && op.factors.empty() && op.formulas.empty() && op.coordinates == op::Coordinates::kExact &&
         op.shrink == 1 && op.zoom == 1;
}
bool is_identity(const op::Reshape& op) {
  return op.formulas.empty() && op.count == std::ssize(op.sizes) &&
         std::ranges::all_of(op.sizes, [](Index size) { return size <= 0; });
}
bool is_identity(const auto& /*op*/) { return false; }

}  // namespace

Index drop_identities(Graph& graph) {
  std::vector<ValueId> stand_ins(graph.values.size());
  std::iota(stand_ins.begin(), stand_ins.end(), 0);
  for (Node& node : graph.nodes) {
    for (ValueId& input : node.inputs) input = stand_ins[input];
    if (auto* op = std::get_if<op::Elementwise>(&node.op)) std::erase_if(op->steps, does_nothing);
    if (node.inputs.size() == 1 && std::visit([](const auto& op) { return is_identity(op); }, node.op)) {
      stand_ins[node.outputs[0]] = node.inputs[0];
      node.outputs.clear();
    }
  }
  for (Port& output : graph.outputs) output.value = stand_ins[output.value];
  return static_cast<Index>(std::erase_if(graph.nodes, [](const Node& node) { return node.outputs.empty(); }));
}

}  // namespace netc::passes
