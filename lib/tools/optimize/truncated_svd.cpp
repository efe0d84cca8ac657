#include "optimize/truncated_svd.h"

#include <algorithm>

#include "compare/measures.h"
#include "cpu/backend.h"
#include "cpu/simd/plane.h"
#include "executor/topology.h"
#include "graph/random_weights.h"
#include "optimize/decompositions.h"
#include "runtime/runner.h"

// Subspace iteration from random vectors. Nearly all its arithmetic is in products, which our kernels do.
namespace netc {
namespace {

constexpr int kPasses = 6;
constexpr Index kLeastSpareVectors = 64;  // Without spare ones, those near the rank would converge slowly.

// factor * a * b
Tensor matrix_product(const Tensor& a, const Tensor& b, float factor = 1) {
  Graph graph;
  const ValueId product = graph.add_node(
      op::MatMul{.epilogue = {{Function::kLinear, factor}}},
      {graph.add_input("a", a.shape()), graph.add_constant(b), graph.add_constant(Tensor::filled({b.shape()[1]}, 0))});
  graph.outputs = {{"product", product}};
  return Runner(std::move(graph), make_cpu_backend(usable_cores())).deliver({&a, 1}, {}).front();
}

Tensor transposed(const Tensor& matrix) {
  const Index rows = matrix.shape()[0];
  const Index columns = matrix.shape()[1];
  Tensor result = Tensor::uninitialized({columns, rows});
  cpu::simd::copy_plane({matrix.data(), columns}, {result.writable().data(), 1, rows}, {rows, columns});
  return result;
}

// The rows of the right factor are orthonormal.
Factors factor_tall(const Tensor& tall, const Tensor& wide, Index rank) {
  const Index side = tall.shape()[1];
  Tensor grown = Tensor::uninitialized({side, std::min(side, rank + std::max(rank / 4, kLeastSpareVectors))});
  Draws draws(0);
  for (float& value : grown.writable()) value = draws.uniform(-1, 1);

  // QR takes the fourth power of the matrix's scale, which a float might not hold.
  const auto shrink = static_cast<float>(1 / std::max<double>(largest_magnitude(tall), 1e-30));
  Tensor basis;
  for (int pass = 0; pass < kPasses; ++pass) {
    basis = pass == 0 ? grown : orthonormal_columns(grown);
    grown = matrix_product(wide, matrix_product(tall, basis, shrink), shrink);
  }
  const Tensor vectors = matrix_product(basis, leading_eigenvectors(matrix_product(transposed(basis), grown), rank));
  Factors factors{matrix_product(tall, vectors), transposed(vectors)};
  factors.error = relative_error(matrix_product(factors.left, factors.right), tall);
  return factors;
}

}  // namespace

Factors truncated_svd(const Tensor& matrix, Index rank) {
  if (matrix.shape()[0] >= matrix.shape()[1]) return factor_tall(matrix, transposed(matrix), rank);
  const Factors factors = factor_tall(transposed(matrix), matrix, rank);
  return {transposed(factors.right), transposed(factors.left), factors.error};
}

}  // namespace netc
