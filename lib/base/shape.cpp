#include "base/shape.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "base/error.h"

namespace netc {

void check_shape(const Shape& shape) {
  if (std::ssize(shape) > kMaxRank) {
    fail(ErrorKind::kModel, "a blob has {} axes, and the limit is {}", shape.size(), kMaxRank);
  }
  Index count = 1;
  for (const Index size : shape) {
    if (size < 0) fail(ErrorKind::kModel, "the shape {} has a negative size", to_string(shape));
    if (size > kMaxElements / count) {
      fail(ErrorKind::kModel, "the shape {} is past the limit of {} values in a blob", to_string(shape), kMaxElements);
    }
    count *= std::max<Index>(size, 1);
  }
}

Index element_count(std::span<const Index> shape) {
  return std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies<>());
}

Index element_count(const Shape& shape, Index first, Index last) {
  return element_count(std::span(shape).subspan(first, last - first));
}

Shape dense_strides(const Shape& shape) {
  Shape strides(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), Index{1}, std::multiplies<>());
  return strides;
}

Index resolve_axis(Index axis, const Shape& shape) {
  const Index rank = std::ssize(shape);
  if (axis < -rank || axis >= rank)
    fail(ErrorKind::kModel, "a blob of shape {} has no axis {}", to_string(shape), axis);
  return axis < 0 ? axis + rank : axis;
}

std::string to_string(const Shape& shape) {
  return shape.empty() ? "scalar" : fmt::format("{}", fmt::join(shape, "x"));
}

}  // namespace netc
