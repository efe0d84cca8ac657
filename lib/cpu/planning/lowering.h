#pragma once

#include "cpu/planning/planner.h"

namespace netc::cpu {

// The graph has its final shapes.
Program lower(const Graph& graph, Resources& resources);

// Gives each part of a Concat, and what only changes shape on its way there, its place in the result as its home.
void assign_homes(Planner& planner);

// Each emits the calls for one node and binds its outputs, or returns false, having done neither.
// No input or output is empty.
bool lower(Planner& planner, const Node& node, const op::Conv& op);
bool lower(Planner& planner, const Node& node, const op::ConvTranspose& op);
bool lower(Planner& planner, const Node& node, const op::MatMul& op);
bool lower(Planner& planner, const Node& node, const op::Elementwise& op);
bool lower(Planner& planner, const Node& node, const op::Pool& op);
bool lower(Planner& planner, const Node& node, const op::Lrn& op);
bool lower(Planner& planner, const Node& node, const op::Softmax& op);
bool lower(Planner& planner, const Node& node, const op::Resize& op);
bool lower(Planner& planner, const Node& node, const op::Reduce& op);
bool lower(Planner& planner, const Node& node, const op::Reshape& op);
bool lower(Planner& planner, const Node& node, const op::Transpose& op);
bool lower(Planner& planner, const Node& node, const op::Split& op);
bool lower(Planner& planner, const Node& node, const op::Crop& op);
bool lower(Planner& planner, const Node& node, const op::Concat& op);

// Applies at least one step to `x`, and binds the result to `output`.
void lower_steps(Planner& planner, const Steps& steps, const View& x, std::span<const ValueId> operands,
                 ValueId output);

}  // namespace netc::cpu
