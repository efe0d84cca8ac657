#include <algorithm>

#include "base/error.h"
#include "graph/ports.h"
#include "graph/shape_rules.h"
#include "reference/compute.h"
#include "reference/walk.h"

namespace netc::reference {
namespace {

// The values of x from offset `first` on, read with these strides.
Tensor copy_strided(const Tensor& x, Index first, const Shape& shape, const Shape& strides) {
  Tensor output = Tensor::uninitialized(shape);
  float* y = output.writable().data();
  const std::vector<StridedAxis> axes = merge_axes(shape, strides);
  const StridedAxis rows = axes[axes.size() - 2];
  const StridedAxis columns = axes.back();
  // The last two axes go tile by tile, so that transposing a large matrix uses all of each cache line that it loads.
  constexpr Index kTile = 64;
  const Index tile_width = columns.stride == 1 ? columns.size : kTile;
  for_each_offset(std::span(axes).first(axes.size() - 2), first, [&](Index offset) {
    for (Index top = 0; top < rows.size; top += kTile) {
      for (Index left = 0; left < columns.size; left += tile_width) {
        const Index right = std::min(left + tile_width, columns.size);
        for (Index row = top; row < std::min(top + kTile, rows.size); ++row) {
          const float* source = x.data() + offset + row * rows.stride;
          for (Index column = left; column < right; ++column) {
            y[row * columns.size + column] = source[column * columns.stride];
          }
        }
      }
    }
    y += rows.size * columns.size;
  });
  return output;
}

}  // namespace

Outputs compute(const op::Reshape& /*op*/, Inputs inputs, Shapes shapes) { return {inputs[0].reshaped(shapes[0])}; }

Outputs compute(const op::Expand& /*op*/, Inputs inputs, Shapes shapes) {
  return {copy_strided(inputs[0], 0, shapes[0], operand_strides({.broadcast = true}, shapes[0], inputs[0].shape()))};
}

Outputs compute(const op::Slice& op, Inputs inputs, Shapes shapes) {
  Shape strides = dense_strides(inputs[0].shape());
  const Index first = op.first.size(shapes_of(inputs)) * strides[op.axis];
  strides[op.axis] *= op.step;
  return {copy_strided(inputs[0], first, shapes[0], strides)};
}

Outputs compute(const op::Transpose& op, Inputs inputs, Shapes shapes) {
  const Shape dense = dense_strides(inputs[0].shape());
  Shape strides(dense.size());
  std::ranges::transform(op.order, strides.begin(), [&](Index axis) { return dense[axis]; });
  return {copy_strided(inputs[0], 0, shapes[0], strides)};
}

Outputs compute(const op::Split& op, Inputs inputs, Shapes shapes) {
  const Shape strides = dense_strides(inputs[0].shape());
  Outputs parts;
  Index first = 0;
  for (const Shape& shape : shapes) {
    parts.push_back(copy_strided(inputs[0], first, shape, strides));
    first += shape[op.axis] * strides[op.axis];
  }
  return parts;
}

Outputs compute(const op::Crop& op, Inputs inputs, Shapes shapes) {
  const Shape strides = dense_strides(inputs[0].shape());
  Index first = 0;
  for (Index i = 0; i < std::ssize(op.before); ++i) first += op.before[i] * strides[op.axis + i];
  return {copy_strided(inputs[0], first, shapes[0], strides)};
}

Outputs compute(const op::Pad& pad, Inputs inputs, Shapes shapes) {
  const op::Pad op = resolve_pads(pad, shapes_of(inputs));
  Tensor x = inputs[0];
  for (Index axis = op.axis; axis < std::ssize(x.shape()); ++axis) {
    const AroundAxis from(x.shape(), axis);
    Shape shape = x.shape();
    shape[axis] = shapes[0][axis];
    Tensor padded = Tensor::filled(shape, op.value);
    float* y = padded.writable().data();
    const Index last = from.size - 1;
    for (Index line = 0; line < from.outer * shape[axis]; ++line, y += from.inner) {
      Index at = line % shape[axis] - op.before[axis - op.axis];
      if (op.mode == op::Padding::kEdge) at = std::clamp<Index>(at, 0, last);
      if (op.mode == op::Padding::kReflect) at = last - std::abs(last - std::abs(at));
      if (at >= 0 && at <= last)
        std::copy_n(x.data() + (line / shape[axis] * from.size + at) * from.inner, from.inner, y);
    }
    x = padded;
  }
  return {x};
}

Outputs compute(const op::Concat& op, Inputs inputs, Shapes shapes) {
  Tensor output = Tensor::uninitialized(shapes[0]);
  const Index outer = element_count(shapes[0], 0, op.axis);
  float* y = output.writable().data();
  for (Index i = 0; i < outer; ++i) {
    for (const Tensor& part : inputs) {
      const Index length = part.size() / outer;
      y = std::copy_n(part.data() + i * length, length, y);
    }
  }
  return {output};
}

Outputs compute(const op::Gather& op, Inputs inputs, Shapes shapes) {
  const AroundAxis x(inputs[0].shape(), op.axis);
  const std::span<const float> indices = inputs[1].values();
  for (const double index : indices) {  // Caffe drops the fraction.
    if (!(index > -1 && index < static_cast<double>(x.size)) || x.size == 0) {
      fail(ErrorKind::kInput, "the index {} is outside 0 to {}", index, x.size - 1);
    }
  }
  Tensor output = Tensor::uninitialized(shapes[0]);
  float* y = output.writable().data();
  for (Index outer = 0; outer < x.outer; ++outer) {
    for (const float index : indices) {
      y = std::copy_n(inputs[0].data() + (outer * x.size + static_cast<Index>(index)) * x.inner, x.inner, y);
    }
  }
  return {output};
}

}  // namespace netc::reference
