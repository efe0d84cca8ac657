#pragma once

#include <optional>
#include <span>
#include <vector>

#include "graph/axis_order.h"
#include "planning/layout.h"

namespace netc {

using BufferId = Index;

// Where a tensor's values lie. Its axes are Caffe's, in any order in memory, so moving axes about copies nothing.
struct View {
  BufferId buffer = 0;
  Index offset = 0;
  Shape shape;
  Shape strides;

  Index rank() const { return std::ssize(shape); }
  // Axis i of the result is axis order[i] of this. An axis of size 1 may be left out.
  View transposed(const Shape& order) const;
  View sliced(Index axis, Index first, Index count, Index step = 1) const;
  // Nothing if no strides give the same values in that shape.
  std::optional<View> reshaped(const Shape& new_shape) const;

  // Row-major, without gaps.
  bool is_plain() const;
  // N x C x H x W with contiguous channels, and one stride between all pixels.
  bool is_channels_last() const;
  // Whether the two have the same value at every position.
  bool same_place(const View& other) const;
};

// A plain view as the axes before `axes`, those axes, and the axes after them.
View around(const View& plain, Range axes);

// A view as kernels take it.
struct Operand {
  BufferId buffer = 0;
  Index offset = 0;
  Layout layout;

  bool operator==(const Operand&) const = default;
};

// For a view of N x C x H x W.
Operand as_images(const View& view);

// Puts the axes of views of one shape in the first view's order in memory, and merges those that adjoin in all.
void merge_axes(std::span<View> views);

// For a view of at most four axes, which become the last of image, row, pixel and channel.
Operand as_nested(const View& view);

}  // namespace netc
