#pragma once

#include <span>
#include <vector>

#include "base/shape.h"

// Ways to visit a tensor's positions.
namespace netc::reference {

// A shape seen as outer x size x inner, where `size` is that of one axis.
struct AroundAxis {
  AroundAxis(const Shape& shape, Index axis)
      : outer(element_count(shape, 0, axis)),
        size(shape[axis]),
        inner(element_count(shape, axis + 1, std::ssize(shape))) {}

  Index outer;
  Index size;
  Index inner;
};

struct StridedAxis {
  Index size = 1;
  Index stride = 0;
};

// The same walk over as few axes as possible, but at least two.
std::vector<StridedAxis> merge_axes(const Shape& shape, const Shape& strides);

// Calls visit(offset) for each position, in row-major order.
template <class Visit>
void for_each_offset(std::span<const StridedAxis> axes, Index offset, const Visit& visit) {
  if (axes.empty()) return visit(offset);
  for (Index i = 0; i < axes[0].size; ++i) for_each_offset(axes.subspan(1), offset + i * axes[0].stride, visit);
}

// Calls visit(i, offset) for the i-th position of `shape`, where `offset` advances by `strides`.
template <class Visit>
void for_each_position(const Shape& shape, const Shape& strides, const Visit& visit) {
  const std::vector<StridedAxis> axes = merge_axes(shape, strides);
  const StridedAxis row = axes.back();
  Index first = 0;
  for_each_offset(std::span(axes).first(axes.size() - 1), 0, [&](Index offset) {
    if (row.stride == 0) {  // Spelt out, so that it vectorises.
      for (Index i = 0; i < row.size; ++i) visit(first + i, offset);
    } else {
      for (Index i = 0; i < row.size; ++i) visit(first + i, offset + i * row.stride);
    }
    first += row.size;
  });
}

}  // namespace netc::reference
