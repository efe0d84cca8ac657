#include "opencl/planning/lowering.h"

namespace netc::opencl {

Program lower(const Graph& graph, Resources& resources) {
  Planner planner(graph, resources);
  lower_nodes<op::Custom, op::DetectionOutput, op::Positions, op::PriorBox, op::Proposal, op::SelectBoxes, op::Sizes,
              op::SuppressBoxes, op::YoloOutput>(planner);
  return std::move(planner).finish();
}

}  // namespace netc::opencl
