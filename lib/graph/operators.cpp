#include "graph/operators.h"

namespace netc {

std::string_view operator_name(const Operator& op) {
  return std::visit([](const auto& each) { return each.kName; }, op);
}

Steps* epilogue_of(Operator& op) {
  return std::visit(
      [](auto& each) -> Steps* {
        if constexpr (requires { each.epilogue; }) return &each.epilogue;
        return nullptr;
      },
      op);
}

const Steps* epilogue_of(const Operator& op) { return epilogue_of(const_cast<Operator&>(op)); }

bool reads_shape_only(const Operator& op, Index input) {
  return is_any_of<op::PriorBox, op::Positions, op::Sizes>(op) ||
         (input >= 1 &&
          is_any_of<op::Reshape, op::Crop, op::Pad, op::Resize, op::Expand, op::Slice, op::TopK, op::SelectBoxes>(
              op)) ||
         (input >= 2 && is_any_of<op::Scatter, op::SuppressBoxes>(op));
}

bool gives_detections(const Operator& op) {
  return is_any_of<op::DetectionOutput, op::YoloOutput, op::SelectBoxes>(op);
}

bool has_counted_outputs(const Operator& op) {
  return gives_detections(op) || is_any_of<op::Proposal, op::NonZero, op::SuppressBoxes>(op);
}

}  // namespace netc
