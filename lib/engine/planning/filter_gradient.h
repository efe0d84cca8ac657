#pragma once

#include <functional>

#include "planning/placer.h"

namespace netc {

// The gradient of the weights of a convolution of images. The views are N x C x H x W.
struct FilterGradient {
  View wide;    // The convolution's input, which may lie in any way.
  View narrow;  // The gradient of its output, with its channels last.
  WindowAxis y;
  WindowAxis x;
  Index groups = 1;
  bool wide_has_zeros = false;  // Whether a ReLU may have left some, as is the next.
  bool narrow_has_zeros = false;

  Index taps() const { return y.taps * x.taps; }
  Index group_inputs() const { return wide.shape[1] / groups; }
  Index group_outputs() const { return narrow.shape[1] / groups; }
  Index pixels() const { return narrow.shape[0] * narrow.shape[2] * narrow.shape[3]; }
  Shape shape() const { return {narrow.shape[1], group_inputs(), y.taps, x.taps}; }
  Index multiply_adds() const { return pixels() * element_count(shape()); }
  // Then it is a product of two matrices, and either may take the other's part.
  bool is_pointwise() const {
    return groups == 1 && taps() == 1 && y.stride == 1 && x.stride == 1 && y.pad == 0 && x.pad == 0;
  }
};

// On the terms of the other lowerings. `emit` gives a plain view with as many values as the gradient's shape.
bool lower_filter_gradient(Placer& placer, const Node& node, const op::FilterGradient& op,
                           const std::function<View(const FilterGradient&)>& emit);

}  // namespace netc
