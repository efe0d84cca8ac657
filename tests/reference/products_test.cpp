#include <numeric>

#include "reference/check.h"
#include "support/graph_builder.h"

namespace netc::test {
namespace {

double dot(const Tensor& a, const Tensor& b) {
  return std::inner_product(a.data(), a.data() + a.size(), b.data(), 0.0);
}

TEST_CASE("a convolution pads, strides and dilates each axis by its own numbers") {
  const Tensor x = ramp({1, 1, 3, 4});
  const Tensor weights({1, 1, 2, 2}, {1, 10, 100, 1000});
  const Tensor bias({1}, {0.5F});
  check_gives(op::Conv{{{1, 2}, {0, 1}, {2, 1}}}, {x, weights, bias},
              {Tensor({1, 1, 1, 3}, {8000.5F, 10921.5F, 1103.5F})});
}

TEST_CASE("a grouped convolution reads only its group, and takes axes before the channels as batch") {
  const Tensor weights({2, 2, 1}, {1, 10, 100, 1000});
  check_gives(op::Conv{{{1}, {0}, {1}, 2}}, {ramp({2, 1, 4, 1}), weights, Tensor::filled({2}, 0)},
              {Tensor({2, 1, 2, 1}, {10, 3200, 54, 7600})});
}

TEST_CASE("a convolution may have three spatial axes, or none") {
  check_gives(op::Conv{{{1, 1, 1}, {0, 0, 0}, {1, 1, 1}}},
              {ramp({1, 1, 3, 2, 2}), Tensor::filled({1, 1, 2, 2, 1}, 1), Tensor({1}, {0.0F})},
              {Tensor({1, 1, 2, 1, 2}, {12, 16, 28, 32})});
  check_gives(op::Conv{}, {ramp({2, 2}), Tensor({1, 2}, {1, 10}), Tensor({1}, {1})}, {Tensor({2, 1}, {11, 33})});
}

TEST_CASE("a transposed convolution's weights run from inputs to the outputs of their group") {
  const Tensor weights({2, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8});
  check_gives(op::ConvTranspose{{{2}, {1}, {1}, 2}},
              {Tensor({1, 2, 2}, {1, 10, 100, 1000}), weights, Tensor({4}, {0, 0, 0, 1})},
              {Tensor({1, 4, 2}, {2, 10, 4, 30, 600, 5000, 801, 7001})});
}

TEST_CASE("a transposed convolution is the adjoint of the convolution") {
  GraphBuilder dice;
  for (std::uint32_t seed = 0; seed < 50; ++seed) {
    CAPTURE(seed);
    const op::Filter filter = {
        {dice.pick(1, 3), dice.pick(1, 3)}, {dice.pick(0, 2), dice.pick(0, 2)}, {dice.pick(1, 2), dice.pick(1, 2)}, 2};
    const Tensor weights = random_tensor({4, 3, dice.pick(1, 4), dice.pick(1, 4)}, seed);
    const Tensor y = random_tensor({2, 4, 5, 6}, seed + 100);
    const Tensor back =
        reference::evaluate(op::ConvTranspose{filter}, std::vector{y, weights, Tensor::filled({6}, 0)})[0];
    const Tensor x = random_tensor(back.shape(), seed + 200);
    const Tensor forth = reference::evaluate(op::Conv{filter}, std::vector{x, weights, Tensor::filled({4}, 0)})[0];
    CHECK(std::abs(dot(forth, y) - dot(x, back)) < 1e-4);
  }
}

TEST_CASE("a matrix product keeps the axes before its own, and applies its epilogue in order") {
  const op::MatMul op = {.axis = 2, .epilogue = {{Function::kAdd, 1}, {Function::kRelu}}};
  check_gives(op,
              {ramp({1, 2, 1, 2}), Tensor({2, 2}, {1, -1, 10, -10}), Tensor({2}, {1, 2}), Tensor::filled({1, 2, 2}, 9)},
              {Tensor({1, 2, 2}, {20, 1, 42, 0})});
}

TEST_CASE("an empty batch takes no work, however long its other axes are") {
  const Tensor x = ramp({0, 1, 2'000'000'000, 1});
  check_gives(op::Conv{{{1, 1}, {3, 3}, {1, 1}}}, {x, ramp({1, 1, 7, 7}), ramp({1})}, {x});
}

TEST_CASE("sums are kept in double") {
  check_gives(op::MatMul{}, {Tensor({1, 3}, {1e8F, 1, -1e8F}), Tensor::filled({3, 1}, 1), Tensor({1}, {0.0F})},
              {Tensor({1, 1}, {1})});
}

}  // namespace
}  // namespace netc::test
