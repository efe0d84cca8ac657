#pragma once

#include "opencl/planning/planner.h"
#include "planning/lowering.h"

namespace netc::opencl {

// The graph has its final shapes.
Program lower(const Graph& graph, Resources& resources);

// These add to the lowerings that all back ends share, on the same terms.
bool lower(Planner& planner, const Node& node, const op::Conv& op);
bool lower(Planner& planner, const Node& node, const op::ConvTranspose& op);
bool lower(Planner& planner, const Node& node, const op::MatMul& op);
bool lower(Planner& planner, const Node& node, const op::BatchMatMul& op);
bool lower(Planner& planner, const Node& node, const op::Recurrent& op);

bool lower(Planner& planner, const Node& node, const op::Pool& op);
bool lower(Planner& planner, const Node& node, const op::Lrn& op);
bool lower(Planner& planner, const Node& node, const op::Resize& op);
bool lower(Planner& planner, const Node& node, const op::RoiPool& op);

bool lower(Planner& planner, const Node& node, const op::Softmax& op);
bool lower(Planner& planner, const Node& node, const op::Standardize& op);
bool lower(Planner& planner, const Node& node, const op::Reduce& op);

bool lower(Planner& planner, const Node& node, const op::TopK& op);
bool lower(Planner& planner, const Node& node, const op::Gather& op);
bool lower(Planner& planner, const Node& node, const op::Scatter& op);
bool lower(Planner& planner, const Node& node, const op::NonZero& op);

bool lower(Planner& planner, const Node& node, const op::FilterGradient& op);
bool lower(Planner& planner, const Node& node, const op::PoolGradient& op);
bool lower(Planner& planner, const Node& node, const op::LrnGradient& op);

// The output is plain.
void emit_reduction(Planner& planner, const op::Reduce& op, const View& x, const View& output);

// A plain view as the axes before `axes` (rows), those axes (pixels), and the axes after them (channels).
inline Operand as_three_axes(const View& plain, Range axes) { return as_nested(around(plain, axes)); }

// A plain view as the channels of one pixel.
inline Operand as_flat(const View& plain) { return as_three_axes(plain, {0, 0}); }

}  // namespace netc::opencl
