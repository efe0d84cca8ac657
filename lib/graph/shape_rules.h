#pragma once

#include <span>
#include <vector>

#include "graph/operators.h"

namespace netc {

// Throws if the attributes or the inputs do not suit the operator. Code that runs an operator relies on this alone.
std::vector<Shape> output_shapes(const Operator& op, std::span<const Shape> inputs);

// The same pooling with its window spelt out for an input of this shape, and no bins.
op::Pool resolve_window(op::Pool pool, const Shape& input);

}  // namespace netc
