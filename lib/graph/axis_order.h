#pragma once

#include "base/shape.h"

namespace netc {

// The order of axes that undoes this one.
inline Shape inverse_of(const Shape& order) {
  Shape inverse(order.size());
  for (Index i = 0; i < std::ssize(order); ++i) inverse[order[i]] = i;
  return inverse;
}

}  // namespace netc
