#pragma once

#include "cpu/planning/planner.h"
#include "planning/lowering.h"

namespace netc::cpu {

// The graph has its final shapes. The convolutions take the `wanted` algorithms in turn, where those suit them.
Program lower(const Graph& graph, Resources& resources, std::span<const Algorithm> wanted = {});

// These add to the lowerings that all back ends share, on the same terms.
bool lower(Planner& planner, const Node& node, const op::Pool& op);
bool lower(Planner& planner, const Node& node, const op::Lrn& op);
bool lower(Planner& planner, const Node& node, const op::Softmax& op);
bool lower(Planner& planner, const Node& node, const op::Resize& op);
bool lower(Planner& planner, const Node& node, const op::Reduce& op);
bool lower(Planner& planner, const Node& node, const op::Reshape& op);
bool lower(Planner& planner, const Node& node, const op::TopK& op);
bool lower(Planner& planner, const Node& node, const op::Gather& op);
bool lower(Planner& planner, const Node& node, const op::Scatter& op);
bool lower(Planner& planner, const Node& node, const op::RoiPool& op);
bool lower(Planner& planner, const Node& node, const op::DetectionOutput& op);
bool lower(Planner& planner, const Node& node, const op::YoloOutput& op);
bool lower(Planner& planner, const Node& node, const op::SelectBoxes& op);
bool lower(Planner& planner, const Node& node, const op::Proposal& op);
bool lower(Planner& planner, const Node& node, const op::SuppressBoxes& op);
bool lower(Planner& planner, const Node& node, const op::Standardize& op);
bool lower(Planner& planner, const Node& node, const op::BatchMatMul& op);
bool lower(Planner& planner, const Node& node, const op::Recurrent& op);
bool lower(Planner& planner, const Node& node, const op::FilterGradient& op);
bool lower(Planner& planner, const Node& node, const op::PoolGradient& op);
bool lower(Planner& planner, const Node& node, const op::LrnGradient& op);

}  // namespace netc::cpu
