#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "base/vectors.h"
#include "netc/tensor.h"

namespace netc {

// Caffe's own limits.
inline constexpr Index kMaxRank = 32;
inline constexpr Index kMaxElements = std::numeric_limits<std::int32_t>::max();

constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }
constexpr Index round_up(Index a, Index multiple) { return ceil_div(a, multiple) * multiple; }

// Throws unless the shape is within the limits. Arithmetic on a checked shape cannot overflow.
void check_shape(const Shape& shape);

// Of the axes from `first` up to, but not including, `last`.
Index element_count(const Shape& shape, Index first, Index last);

// The distance between neighbours on each axis, in row-major order.
Shape dense_strides(const Shape& shape);

// The axis counted from the front, where a negative one counts from the back. Throws if there is none such.
Index resolve_axis(Index axis, const Shape& shape);

// "1x3x224x224", or "scalar".
std::string to_string(const Shape& shape);

}  // namespace netc
