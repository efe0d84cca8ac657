#pragma once

#include <span>
#include <vector>

#include "graph/operators.h"

namespace netc {

// Throws if the attributes or the inputs do not suit the operator. Code that runs an operator relies on this alone.
std::vector<Shape> output_shapes(const Operator& op, std::span<const Shape> inputs);

// The same pooling with its window spelt out for an input of this shape, and no bins or rule.
op::Pool resolve_window(op::Pool pool, const Shape& input);

// The same operators with their pads stated for inputs of these shapes.
op::Filter resolve_pads(op::Filter filter, const Shape& x, const Shape& weights);
op::Pad resolve_pads(op::Pad pad, std::span<const Shape> inputs);

// The same resizing with any factors stated for inputs of these shapes.
op::Resize resolve_factors(op::Resize resize, std::span<const Shape> inputs);

inline Index most_boxes(const op::SuppressBoxes& op, std::span<const Shape> inputs) {
  return op.formulas.empty() ? op.most : op.formulas[0].size(inputs);
}

// How many of a recurrent cell's gates there are for each hidden value.
constexpr Index gates_of(op::Cell cell) {
  return cell == op::Cell::kTanh ? 1 : cell == op::Cell::kGruResetFirst ? 3 : 4;
}

}  // namespace netc
