#pragma once

#include "base/shape.h"

namespace netc {

// Whether it is N x H x W x 1 or N x H x W x 3, and cannot be images with their channels first.
inline bool has_colors_last(const Shape& shape) {
  const auto counts_colors = [](Index size) { return size == 1 || size == 3; };
  return shape.size() == 4 && counts_colors(shape[3]) && !counts_colors(shape[1]);
}

}  // namespace netc
