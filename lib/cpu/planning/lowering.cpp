#include "cpu/planning/lowering.h"

#include "base/available_memory.h"

namespace netc::cpu {
namespace {

bool has_empty_value(const Graph& graph, const Node& node) {
  const auto is_empty = [&](ValueId value) { return element_count(graph.shape(value)) == 0; };
  return std::ranges::any_of(node.inputs, is_empty) || std::ranges::any_of(node.outputs, is_empty);
}

bool ends_in_relu(const Steps& steps) {
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    const bool bounds = step->function == Function::kRelu || step->function == Function::kClip;
    if (bounds && step->alpha == 0) return true;
    if (!bounds && step->function != Function::kMul) return false;  // Those keep a zero.
  }
  return false;
}

// A wrong guess costs a little time, and never changes a result.
bool expects_zeros(const Planner& planner, const Node& node) {
  if (const Steps* epilogue = epilogue_of(node.op)) return ends_in_relu(*epilogue);
  if (const auto* elementwise = std::get_if<op::Elementwise>(&node.op)) return ends_in_relu(elementwise->steps);
  if (const auto* pool = std::get_if<op::Pool>(&node.op); pool != nullptr && pool->method != op::Pooling::kMax)
    return false;
  return std::ranges::any_of(node.inputs, [&](ValueId input) { return planner.expects_zeros(input); });
}

}  // namespace

Program lower(const Graph& graph, Resources& resources) {
  for (const Value& value : graph.values) {  // Before the kernels make tables as long as a side.
    if (!value.constant) require_memory(element_count(value.shape) * kFloatBytes, "the net's blobs at this input size");
  }
  Planner planner(graph, resources);
  assign_homes(planner);
  for (const Node& node : graph.nodes) {
    planner.begin(node);
    const auto try_kernels = [&](const auto& op) {
      if constexpr (requires { lower(planner, node, op); }) return lower(planner, node, op);
      return false;
    };
    within(graph.locate(node), [&] {
      if (has_empty_value(graph, node) || !std::visit(try_kernels, node.op)) planner.run_on_reference(node);
    });
    for (const ValueId output : node.outputs) planner.expect_zeros(output, expects_zeros(planner, node));
  }
  return std::move(planner).finish();
}

}  // namespace netc::cpu
