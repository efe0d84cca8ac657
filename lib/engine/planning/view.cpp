#include "planning/view.h"

#include "graph/builder.h"

namespace netc {

View View::transposed(const Shape& order) const {
  View result{buffer, offset};
  for (const Index axis : order) {
    result.shape.push_back(shape[axis]);
    result.strides.push_back(strides[axis]);
  }
  return result;
}

View View::sliced(Index axis, Index first, Index count, Index step) const {
  View result = *this;
  result.offset += first * strides[axis];
  result.shape[axis] = count;
  result.strides[axis] *= step;
  return result;
}

std::optional<View> View::reshaped(const Shape& new_shape) const {
  // From the innermost axis out, each new axis is cut from a run of old ones that adjoin in memory.
  View result{buffer, offset, new_shape, Shape(new_shape.size())};
  Index old_axis = rank();
  Index run = 1;
  Index stride = 1;
  for (Index axis = result.rank() - 1; axis >= 0; --axis) {
    while (run % new_shape[axis] != 0) {
      if (shape[--old_axis] == 1) continue;
      if (run == 1) stride = strides[old_axis];
      if (strides[old_axis] != run * stride) return {};
      run *= shape[old_axis];
    }
    result.strides[axis] = stride;
    stride *= new_shape[axis];
    run /= new_shape[axis];
  }
  return result;
}

bool View::is_plain() const { return same_place({buffer, offset, shape, dense_strides(shape)}); }

bool View::is_channels_last() const {
  return rank() == 4 && (shape[1] == 1 || strides[1] == 1) &&
         transposed({0, 2, 3, 1}).reshaped({shape[0] * shape[2] * shape[3], shape[1]}).has_value();
}

bool View::same_place(const View& other) const {
  if (buffer != other.buffer || offset != other.offset || shape != other.shape) return false;
  for (Index axis = 0; axis < rank(); ++axis) {
    if (shape[axis] > 1 && strides[axis] != other.strides[axis]) return false;
  }
  return true;
}

View around(const View& plain, Range axes) {
  const Shape shape{element_count(plain.shape, 0, axes.begin), element_count(plain.shape, axes.begin, axes.end),
                    element_count(plain.shape, axes.end, plain.rank())};
  return {plain.buffer, plain.offset, shape, dense_strides(shape)};
}

Operand as_images(const View& view) { return as_nested(view.transposed({0, 2, 3, 1})); }

void merge_axes(std::span<View> views) {
  Shape order = axis_range(0, views[0].rank());
  std::erase_if(order, [&](Index axis) { return views[0].shape[axis] == 1; });
  std::ranges::stable_sort(order, std::greater<>(), [&](Index axis) { return views[0].strides[axis]; });
  for (View& view : views) view = view.transposed(order);
  for (Index axis = std::ssize(order) - 1; axis > 0; --axis) {
    const auto adjoins = [&](const View& view) {
      return view.strides[axis - 1] == view.shape[axis] * view.strides[axis];
    };
    if (!std::ranges::all_of(views, adjoins)) continue;
    for (View& view : views) {
      view.shape[axis] *= view.shape[axis - 1];
      view.shape.erase(view.shape.begin() + axis - 1);
      view.strides.erase(view.strides.begin() + axis - 1);
    }
  }
}

Operand as_nested(const View& view) {
  Shape shape = view.shape;
  Shape strides = view.strides;
  shape.insert(shape.begin(), 4 - shape.size(), 1);
  strides.insert(strides.begin(), 4 - strides.size(), 0);
  // An axis of one position gets the stride that makes it adjoin the next, so that kernels can step across it.
  if (shape[3] == 1) strides[3] = 1;
  if (shape[2] == 1) strides[2] = shape[1] > 1 ? strides[1] : shape[0] > 1 ? strides[0] : shape[3] * strides[3];
  for (Index axis = 1; axis >= 0; --axis) {
    if (shape[axis] == 1) strides[axis] = shape[axis + 1] * strides[axis + 1];
  }
  return {view.buffer,
          view.offset,
          {shape[0], shape[1], shape[2], shape[3], strides[0], strides[1], strides[2], strides[3]}};
}

}  // namespace netc
