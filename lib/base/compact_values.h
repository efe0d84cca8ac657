#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "base/tensor.h"

namespace netc {

// Weights that take less room than a float for each: halves, a matrix without its zeros, or both.
struct CompactValues {
  // The rows of a sparse matrix are cut into segments of so many columns, so that threads can share the columns out.
  static constexpr Index kSegmentColumns = 256;

  bool halves = false;       // IEEE 754 binary16, in place of float32.
  std::string_view numbers;  // In row-major order, and aligned for their type.

  // These two are empty unless it is sparse.
  std::span<const std::uint32_t> starts;   // Where in the numbers each segment begins, row by row; then their count.
  std::span<const std::uint16_t> columns;  // The low 16 bits of each number's column. They rise within a segment.

  std::shared_ptr<const void> owner;  // Keeps all three, unless it is null.

  bool is_sparse() const { return !starts.empty(); }
  Index number_bytes() const { return halves ? 2 : 4; }
  Index count() const { return std::ssize(numbers) / number_bytes(); }
  float number(Index index) const;
};

// In one row of a sparse matrix of this shape.
inline Index segments_in_row(const Shape& matrix) { return ceil_div(matrix[1], CompactValues::kSegmentColumns); }

// Throws unless every size and index suits the shape. What passes is safe to read without further checks.
void check_compact(const CompactValues& values, const Shape& shape);

// Writes every value of the shape, zeros included.
void expand_compact(const CompactValues& values, const Shape& shape, float* floats);

// The bytes of a tensor's numbers as it holds them, which expands nothing.
std::string_view stored_numbers(const Tensor& tensor);

// The size of those and of any indices. The tensor may be shape-only.
Index stored_size(const Tensor& tensor);

}  // namespace netc
