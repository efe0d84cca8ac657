#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "base/tensor.h"

namespace netc {

// Weights that take less room than a float for each: halves, a matrix without its zeros, or both.
struct CompactValues {
  // The rows of a sparse matrix are cut into segments of so many columns, so that threads can share the columns out.
  static constexpr Index kSegmentColumns = 256;
  // So many bytes may be read past the numbers of a sparse matrix.
  static constexpr Index kSlackBytes = 64;

  bool halves = false;       // IEEE 754 binary16, in place of float32.
  std::string_view numbers;  // In row-major order, and aligned for their type.

  std::shared_ptr<const void> owner;  // Keeps the numbers, unless it is null.

  // These are empty unless it is sparse. They are no views of a file, which could change after they were checked.
  std::vector<std::uint32_t> starts;   // Where in the numbers each segment begins, row by row; then their count.
  std::vector<std::uint16_t> columns;  // The low 16 bits of each number's column. They rise within a segment.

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

bool holds_halves(const Tensor& tensor);
bool is_sparse(const Tensor& tensor);

// Every value as its nearest half.
Tensor as_halves(const Tensor& tensor);
// The matrix without its zeros. The rest stay floats, or become their nearest halves.
Tensor as_sparse(const Tensor& matrix, bool halves);

// The bytes of a tensor's numbers as it holds them, which expands nothing.
std::string_view stored_numbers(const Tensor& tensor);

// The size of those and of any indices. The tensor may be shape-only.
Index stored_size(const Tensor& tensor);

}  // namespace netc
