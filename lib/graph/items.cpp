#include "graph/items.h"

#include <algorithm>

namespace netc {
namespace {

template <class Op, class... Ops>
constexpr bool kIsOneOf = (std::is_same_v<Op, Ops> || ...);

}  // namespace

bool keeps_items_apart(const Graph& graph, const Node& node) {
  const auto* elementwise = std::get_if<op::Elementwise>(&node.op);
  if (const Steps* steps = elementwise != nullptr ? &elementwise->steps : epilogue_of(node.op)) {
    auto operand = node.inputs.end() - operand_count(*steps);
    if (std::any_of(node.inputs.begin() + 1, operand,
                    [&](ValueId weights) { return graph.constant(weights) == nullptr; }))
      return false;
    for (const Step& step : *steps) {
      if (step.has_operand() && graph.constant(*operand++) == nullptr && step.axis != 0) return false;
    }
  }
  return std::visit(
      [&]<class Op>(const Op& op) {
        if constexpr (kIsOneOf<Op, op::Concat, op::Split, op::Crop, op::Pad, op::Softmax, op::MatMul, op::Slice,
                               op::Standardize>)
          return op.axis > 0;
        if constexpr (kIsOneOf<Op, op::BatchMatMul>) return graph.shape(node.inputs[0]).size() > 2;
        if constexpr (kIsOneOf<Op, op::Transpose>) return !op.order.empty() && op.order.front() == 0;
        if constexpr (kIsOneOf<Op, op::Reduce>) return !op.axes.empty() && op.axes.front() > 0;
        return kIsOneOf<Op, op::Conv, op::ConvTranspose, op::Elementwise, op::Pool, op::Lrn, op::Resize, op::Reshape>;
      },
      node.op);
}

}  // namespace netc
