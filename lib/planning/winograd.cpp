#include "planning/winograd.h"

#include <algorithm>
#include <cmath>

namespace netc {

// Row i evaluates a kernel at point i, and divides by what Lagrange's interpolation leaves of the input's transform.
std::vector<float> winograd_weight_matrix(int span, int kernel) {
  std::vector<double> points{0};
  for (int pair = 0; pair < span / 2 - 1; ++pair) {
    points.insert(points.end(), {winograd_point(span, pair), -winograd_point(span, pair)});
  }
  std::vector<float> matrix;
  for (const double point : points) {
    double divisor = 1;
    for (const double other : points) divisor *= other == point ? 1 : point - other;
    for (int k = 0; k < kernel; ++k) matrix.push_back(static_cast<float>(std::pow(point, k) / divisor));
  }
  for (int k = 0; k < kernel; ++k) matrix.push_back(k == kernel - 1 ? 1 : 0);
  return matrix;
}

std::vector<Index> patch_starts(Index size, Index side, Index dilation) {
  std::vector<Index> starts;
  for (Index block = 0; block < size; block += side * dilation) {
    for (Index start = block; start < std::min(block + dilation, size); ++start) starts.push_back(start);
  }
  return starts;
}

}  // namespace netc
