#include "optimize/truncated_svd.h"

#include <cmath>
#include <numbers>

#include "support/catch.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

// The cosines of a DCT are orthonormal, so a sum of their outer products has just these singular values.
Tensor with_singular_values(Index rows, Index columns, const std::vector<double>& singular_values) {
  const auto cosine = [](Index size, Index frequency, Index at) {
    return std::sqrt((frequency == 0 ? 1.0 : 2.0) / size) * std::cos(std::numbers::pi * (at + 0.5) * frequency / size);
  };
  std::vector<double> sums(rows * columns);
  std::vector<double> right(columns);
  for (Index k = 0; k < std::ssize(singular_values); ++k) {
    for (Index x = 0; x < columns; ++x) right[x] = cosine(columns, columns - 1 - k, x);
    for (Index y = 0; y < rows; ++y) {
      const double left = singular_values[k] * cosine(rows, k, y);
      for (Index x = 0; x < columns; ++x) sums[y * columns + x] += left * right[x];
    }
  }
  return {{rows, columns}, std::vector<float>(sums.begin(), sums.end())};
}

double error_of_factors(const Factors& factors, const Tensor& matrix) {
  const Index rank = factors.right.shape()[0];
  const Index columns = matrix.shape()[1];
  double missed = 0;
  double whole = 0;
  for (Index i = 0, size = matrix.size(); i < size; ++i) {
    const double wanted = matrix.data()[i];
    double rest = wanted;
    for (Index k = 0; k < rank; ++k)
      rest -= double{factors.left.data()[i / columns * rank + k]} * factors.right.data()[k * columns + i % columns];
    missed += rest * rest;
    whole += wanted * wanted;
  }
  return std::sqrt(missed / whole);
}

TEST_CASE("a truncated SVD misses only the singular values past its rank", "[optimize]") {
  const auto [rows, columns] = GENERATE(std::pair<Index, Index>{170, 130}, std::pair<Index, Index>{130, 150});
  const double decay = GENERATE(0.995, 0.7);
  const double scale = decay < 0.9 ? GENERATE(1e-15, 1e15) : 1;
  constexpr Index kRank = 20;
  std::vector<double> singular_values;
  double missed = 0;
  double whole = 0;
  for (Index k = 0; k < 130; ++k) {
    const double value = singular_values.emplace_back(scale * std::pow(decay, k));
    whole += value * value;
    missed += k < kRank ? 0 : value * value;
  }
  const Tensor matrix = with_singular_values(rows, columns, singular_values);
  const Factors factors = truncated_svd(matrix, kRank);
  REQUIRE(factors.left.shape() == Shape{rows, kRank});
  REQUIRE(factors.right.shape() == Shape{kRank, columns});
  const double error = error_of_factors(factors, matrix);
  CHECK(std::abs(error / std::sqrt(missed / whole) - 1) < 1e-3);
  CHECK(std::abs(factors.error / error - 1) < 1e-3);
}

TEST_CASE("a matrix of no higher rank comes back from its SVD", "[optimize]") {
  const auto comes_back = [](const Tensor& matrix, Index rank) {
    return error_of_factors(truncated_svd(matrix, rank), matrix) < 1e-5;
  };
  CHECK(comes_back(with_singular_values(90, 100, {1, 1, 0.001}), 3));
  CHECK(comes_back(with_singular_values(90, 100, {5, 1}), 9));
  CHECK(comes_back(random_tensor({40, 7}, 1), 7));
  CHECK(comes_back(random_tensor({1, 5}, 1), 1));
  const Factors of_zeros = truncated_svd(Tensor::filled({6, 5}, 0), 2);
  CHECK(values_of(of_zeros.left) == std::vector<float>(12, 0));
  CHECK(of_zeros.error == 0);
}

}  // namespace
}  // namespace netc::test
