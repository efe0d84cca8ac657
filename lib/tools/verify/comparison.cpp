#include "verify/comparison.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace netc {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// Below this, denormal numbers come into play, which devices count as zero.
constexpr double kLeastScale = 1e-30;

}  // namespace

bool has_finite_value(const Tensor& tensor) {
  return std::ranges::any_of(tensor.values(), [](float value) { return std::isfinite(value); });
}

double distance_between(float got, float expected) {
  if (got == expected || (std::isnan(got) && std::isnan(expected))) return 0;
  return std::isfinite(got) && std::isfinite(expected) ? std::abs(double{got} - expected) : kInfinity;
}

Difference compare(const Tensor& got, const Tensor& expected) {
  if (got.shape() != expected.shape()) {
    return {kInfinity,
            fmt::format("the shape {} where {} is expected", to_string(got.shape()), to_string(expected.shape()))};
  }
  double scale = 0;
  double largest = 0;
  Index worst = 0;
  for (Index i = 0, count = got.size(); i < count; ++i) {
    const float wanted = expected.data()[i];
    // The lowest float marks a pooling window without values. As the scale, it would excuse any error.
    if (std::abs(wanted) < std::numeric_limits<float>::max()) scale = std::max<double>(scale, std::abs(wanted));
    if (const double error = distance_between(got.data()[i], wanted); error > largest) {
      largest = error;
      worst = i;
    }
  }
  if (largest == 0) return {};
  return {scale < kLeastScale ? largest : largest / scale,
          fmt::format("{} at {} where {} is expected", got.data()[worst], position_in(got.shape(), worst),
                      expected.data()[worst])};
}

Difference compare(const Tensor& got, const Tensor& expected, const Tensor& marks) {
  if (!marks.has_values() || got.shape() != expected.shape()) return compare(got, expected);
  const std::span<const float> pattern = marks.values();
  const auto part_of = [&](const Tensor& tensor, bool marked) {
    Tensor part = copy_of(tensor);
    std::size_t i = 0;
    for (float& value : part.writable()) value = (pattern[i++ % pattern.size()] != 0) == marked ? value : 0;
    return part;
  };
  const Difference positions = compare(part_of(got, true), part_of(expected, true));
  if (positions.error > 0) return {kInfinity, positions.description};
  return compare(part_of(got, false), part_of(expected, false));
}

Difference compare_detections(const Tensor& got, const Tensor& expected, double tolerance) {
  constexpr Index kRowSize = 7;
  constexpr Index kScore = 2;
  if (got.shape() != expected.shape()) return compare(got, expected);
  std::vector<float> rows(got.values().begin(), got.values().end());
  float* const end = rows.data() + rows.size();
  const float* wanted = expected.data();
  const auto distance_to_wanted = [&](const float* row) {
    double total = 0;
    for (Index i = 0; i < kRowSize; ++i) total += distance_between(row[i], wanted[i]);
    return total;
  };
  for (float* row = rows.data(); row != end; row += kRowSize, wanted += kRowSize) {
    float* nearest = row;
    for (float* other = row + kRowSize; other != end && distance_to_wanted(nearest) > tolerance; other += kRowSize) {
      if (other[0] != row[0] || distance_between(other[kScore], row[kScore]) > tolerance) break;
      if (distance_to_wanted(other) < distance_to_wanted(nearest)) nearest = other;
    }
    if (nearest != row) std::swap_ranges(row, row + kRowSize, nearest);
  }
  return compare(Tensor(got.shape(), rows), expected, Tensor({kRowSize}, {1, 1, 0, 0, 0, 0, 0}));
}

std::string describe_excess(const Difference& difference, double tolerance) {
  if (std::isinf(difference.error)) return difference.description;
  return fmt::format("{}, an error of {:.2g} where --tolerance allows {:g}", difference.description, difference.error,
                     tolerance);
}

std::string position_in(const Shape& shape, Index offset) {
  Shape position = dense_strides(shape);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) position[axis] = offset / position[axis] % shape[axis];
  return fmt::format("[{}]", fmt::join(position, ", "));
}

}  // namespace netc
