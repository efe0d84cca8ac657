#pragma once

#include <functional>

#include "planning/placer.h"

namespace netc {

// Offers each node to `try_kernels`, and runs those that it declines on the reference. The graph has its final shapes.
void lower_nodes(Placer& placer, const std::function<bool(const Node&)>& try_kernels);

// The same with the overloads of lower(), below and in the back end's namespace. Every operator needs one, unless it is
// named among `OnReference`.
template <class... OnReference, class Planner>
void lower_nodes(Planner& planner) {
  lower_nodes(planner, [&](const Node& node) {
    const auto try_kernels = [&]<class Op>(const Op& op) {
      if constexpr (!(std::is_same_v<Op, OnReference> || ...)) return lower(planner, node, op);
      return false;
    };
    return std::visit(try_kernels, node.op);
  });
}

// Gives each part of a Concat, and what only changes shape on its way there, its place in the result as its home.
void assign_homes(Placer& placer);

// Each emits the calls for one node and binds its outputs, or returns false, having done neither.
// No input or output is empty.
bool lower(Placer& placer, const Node& node, const op::Conv& op);
bool lower(Placer& placer, const Node& node, const op::ConvTranspose& op);
bool lower(Placer& placer, const Node& node, const op::MatMul& op);
bool lower(Placer& placer, const Node& node, const op::Elementwise& op);
bool lower(Placer& placer, const Node& node, const op::Reshape& op);
bool lower(Placer& placer, const Node& node, const op::Transpose& op);
bool lower(Placer& placer, const Node& node, const op::Split& op);
bool lower(Placer& placer, const Node& node, const op::Crop& op);
bool lower(Placer& placer, const Node& node, const op::Slice& op);
bool lower(Placer& placer, const Node& node, const op::Expand& op);
bool lower(Placer& placer, const Node& node, const op::Pad& pad);
bool lower(Placer& placer, const Node& node, const op::Concat& op);

// The operand in a shape whose axes, from `axis` on, its own line up with.
View repeated(const View& operand, Index axis, const Shape& shape);

// A stack of matrices, with each as one row of an image.
Operand as_matrices(Placer& placer, const View& stack);

// Applies at least one step to `x`, and binds the result to `output`.
void lower_steps(Placer& placer, const Steps& steps, const View& x, std::span<const ValueId> operands, ValueId output);

}  // namespace netc
