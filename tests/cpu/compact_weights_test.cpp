#include "base/compact_values.h"
#include "cpu/harness.h"
#include "optimize/shrink.h"
#include "passes/fuse.h"
#include "support/catch.h"
#include "support/matrices.h"
#include "support/random_graph.h"

namespace netc::test {
namespace {

// With a residual, and with inputs that are and are not half zeros.
Graph two_products(const Tensor& weights, Index batch) {
  Sketch net(batch);
  const auto product = [&](ValueId x) {
    return net.build.node(op::MatMul{}, {x, net.build.constant(weights), net.weights({weights.shape()[1]})});
  };
  const ValueId x = net.input({batch, weights.shape()[0]});
  return net.finish({net.any_activation(net.build.add(product(x), product(net.relu(x))))});
}

TEST_CASE("products with halves agree with the reference at any batch", "[optimize]") {
  const Index batch = GENERATE(1, 2, 5);
  const Index outputs = GENERATE(1, 37, 4200);
  const KernelNames kernels = check_against_reference(two_products(as_halves(random_tensor({29, outputs}, 1)), batch));
  CHECK(kernels.contains("zero-skipping vector product fp16") == (batch <= 2));
}

TEST_CASE("products with sparse weights agree with the reference by every method", "[optimize]") {
  const bool halves = GENERATE(false, true);
  KernelNames kernels;
  for (const auto& [shape, density] :
       {std::pair{Shape{530, 270}, 0.02F}, {{21, 803}, 0.6F}, {{9, 5}, 0.5F}, {{4, 300}, 0.0F}}) {
    for (const Index batch : {1, 2, 3, 19}) {
      CAPTURE(shape, batch);
      check_against_reference(two_products(as_sparse(pruned_matrix(shape, density), halves), batch), kernels);
    }
  }
  for (const char* name : {"sparse weights", "sparse weights in lanes", "sparse weights under masks"})
    CHECK(kernels.contains(name));
}

TEST_CASE("a sparse matrix may have more columns than its indices can count", "[optimize]") {
  const Tensor matrix = pruned_matrix({3, 66'000}, GENERATE(0.01F, 0.2F));
  const Tensor sparse = as_sparse(matrix, false);
  check_close(sparse, matrix, 0);
  CHECK_FALSE(check_against_reference(matrix_net(sparse)).contains("zero-skipping vector product"));
}

TEST_CASE("every kernel takes filters that are held as halves", "[optimize]") {
  Graph graph = random_graph(GENERATE(range(0, 6)));
  fuse(graph);
  std::vector<std::string> notes;
  round_to_fp16(graph, notes);
  check_against_reference(graph);
}

TEST_CASE("fusing holds a matrix sparse only if it is large and mostly zeros", "[optimize]") {
  const auto becomes_sparse = [](const Shape& shape, float density) {
    const Tensor matrix = pruned_matrix(shape, density);
    Graph graph = matrix_net(matrix);
    const Index stored = fuse(graph).sparse;
    CHECK(stored == (is_sparse(weights_in(graph)) ? 1 : 0));
    check_close(weights_in(graph), matrix, 0);
    return stored == 1;
  };
  CHECK(becomes_sparse({100, 400}, 0.08F));
  CHECK(becomes_sparse({2000, 2000}, 0.2F));
  CHECK_FALSE(becomes_sparse({100, 400}, 0.2F));
  CHECK_FALSE(becomes_sparse({10, 400}, 0.05F));
  CHECK_FALSE(becomes_sparse({4000, 10}, 0.05F));
}

}  // namespace
}  // namespace netc::test
