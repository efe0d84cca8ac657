#include "planning/winograd.h"

#include <algorithm>
#include <cmath>

namespace netc {
namespace {

std::vector<double> finite_points(int span) {
  std::vector<double> points{0};
  for (int pair = 0; pair < span / 2 - 1; ++pair) {
    points.insert(points.end(), {winograd_point(span, pair), -winograd_point(span, pair)});
  }
  return points;
}

}  // namespace

// Row i evaluates a kernel at point i, and divides by what Lagrange's interpolation leaves of the input's transform.
std::vector<float> winograd_weight_matrix(int span, int kernel) {
  const std::vector<double> points = finite_points(span);
  std::vector<float> matrix;
  for (const double point : points) {
    double divisor = 1;
    for (const double other : points) divisor *= other == point ? 1 : point - other;
    for (int k = 0; k < kernel; ++k) matrix.push_back(static_cast<float>(std::pow(point, k) / divisor));
  }
  for (int k = 0; k < kernel; ++k) matrix.push_back(k == kernel - 1 ? 1 : 0);
  return matrix;
}

// Row i holds the coefficients of the polynomial that is zero at every point but i.
std::vector<float> winograd_input_matrix(int span) {
  const std::vector<double> points = finite_points(span);
  std::vector<float> matrix;
  for (int row = 0; row < span; ++row) {
    std::vector<double> terms(span);
    terms[0] = 1;
    for (int other = 0; other < span - 1; ++other) {
      for (int i = span - 1; i >= 0 && other != row; --i)
        terms[i] = (i > 0 ? terms[i - 1] : 0) - points[other] * terms[i];
    }
    for (const double term : terms) matrix.push_back(static_cast<float>(term));
  }
  return matrix;
}

std::vector<float> winograd_output_matrix(int span, int side) {
  std::vector<float> matrix;
  for (int power = 0; power < side; ++power) {
    for (const double point : finite_points(span)) matrix.push_back(static_cast<float>(std::pow(point, power)));
    matrix.push_back(power == side - 1 ? 1 : 0);
  }
  return matrix;
}

std::vector<Index> patch_starts(Index size, Index side, Index dilation) {
  std::vector<Index> starts;
  for (Index block = 0; block < size; block += side * dilation) {
    for (Index start = block; start < std::min(block + dilation, size); ++start) starts.push_back(start);
  }
  return starts;
}

float mean_square(std::span<const float> weights) {
  constexpr std::size_t kSamples = 2048;
  double sum = 0;
  for (std::size_t i = 0; i < kSamples; ++i) {
    constexpr std::size_t kPrime = 2654435761;  // As a step, it favours no tap.
    const double weight = weights[i * kPrime % weights.size()];
    sum += weight * weight;
  }
  return static_cast<float>(sum / kSamples);
}

float harmless_energy(std::span<const float> bias, float mean_square_weight) {
  std::vector<float> squares;
  for (const float value : bias) squares.push_back(std::isnan(value) ? 0 : value * value);
  const auto median = squares.begin() + std::ssize(squares) / 2;
  std::ranges::nth_element(squares, median);
  const float energy = kOutlierRatio * *median / mean_square_weight;
  return std::isfinite(energy) ? energy : 0;
}

}  // namespace netc
