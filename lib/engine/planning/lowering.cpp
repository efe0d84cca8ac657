#include "planning/lowering.h"

#include "base/available_memory.h"

namespace netc {
namespace {

bool has_empty_value(const Graph& graph, const Node& node) {
  const auto is_empty = [&](ValueId value) { return element_count(graph.shape(value)) == 0; };
  return std::ranges::any_of(node.inputs, is_empty) || std::ranges::any_of(node.outputs, is_empty);
}

bool ends_in_relu(const Steps& steps) {
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    const bool bounds =
        step->function == Function::kRelu || step->function == Function::kClip || step->function == Function::kGate;
    if (bounds && step->alpha == 0) return true;
    const bool scales = step->function == Function::kMul || (step->function == Function::kLinear && step->beta == 0);
    if (!bounds && !scales) return false;  // Those keep a zero.
  }
  return false;
}

// A wrong guess costs a little time, and changes results only by rounding.
bool expects_zeros(const Placer& placer, const Node& node) {
  if (const Steps* epilogue = epilogue_of(node.op)) return ends_in_relu(*epilogue);
  if (const auto* elementwise = std::get_if<op::Elementwise>(&node.op)) return ends_in_relu(elementwise->steps);
  // Its map mostly comes from a ReLU in an earlier stage.
  if (const auto* regions = std::get_if<op::RoiPool>(&node.op)) return !regions->position_sensitive;
  if (const auto* pool = std::get_if<op::Pool>(&node.op);
      pool != nullptr && pool->method != op::Pooling::kMax && pool->kernel != Shape{1, 1})
    return false;
  if (is_any_of<op::Standardize, op::BatchMatMul>(node.op)) return false;
  return std::ranges::any_of(node.inputs, [&](ValueId input) { return placer.expects_zeros(input); });
}

}  // namespace

void lower_nodes(Placer& placer, const std::function<bool(const Node&)>& try_kernels) {
  const Graph& graph = placer.graph();
  for (const Value& value : graph.values) {  // Before the kernels make tables as long as a side.
    if (!value.constant) require_memory(element_count(value.shape) * kFloatBytes, "the net's blobs at this input size");
  }
  assign_homes(placer);
  for (const Node& node : graph.nodes) {
    placer.begin(node);
    within(graph.locate(node), [&] {
      if (has_empty_value(graph, node) || !try_kernels(node)) placer.run_on_reference(node);
    });
    for (const ValueId output : node.outputs) placer.expect_zeros(output, expects_zeros(placer, node));
  }
}

}  // namespace netc
