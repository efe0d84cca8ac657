#include "reference/check.h"

namespace netc::test {
namespace {

using Values = std::vector<float>;

TEST_CASE("each function gives its values at -2, 0 and 0.5") {
  const auto [step, expected] = GENERATE(table<Step, Values>({
      {{Function::kLinear, 2, 1}, {-3, 1, 2}},
      {{Function::kRelu, 0.1F}, {-0.2F, 0, 0.5F}},
      {{Function::kClip, -1, 0.25F}, {-1, 0, 0.25F}},
      {{Function::kAbs}, {2, 0, 0.5F}},
      {{Function::kSigmoid}, {0.11920292F, 0.5F, 0.62245933F}},
      {{Function::kTanh}, {-0.96402758F, 0, 0.46211716F}},
      {{Function::kElu, 2}, {-1.7293294F, 0, 0.5F}},
      {{Function::kSwish, 2}, {-0.03597242F, 0, 0.36552929F}},
      {{Function::kSoftplus}, {0.12692801F, 0.69314718F, 0.97407698F}},
      {{Function::kExp}, {0.13533528F, 1, 1.6487213F}},
      {{Function::kLog}, {NAN, -INFINITY, -0.69314718F}},
      {{Function::kPow, 3}, {-8, 0, 0.125F}},
      {{Function::kThreshold, 0}, {0, 0, 1}},
      {{Function::kAdd, -2}, {-10, -8, -0.5F}},
      {{Function::kMul}, {-8, 0, 0.25F}},
      {{Function::kDiv}, {-0.5F, 0, 1}},
      {{Function::kMax}, {4, 4, 0.5F}},
      {{Function::kPrelu}, {-8, 0, 0.5F}},
      {{Function::kEqual}, {0, 0, 1}},
  }));
  std::vector<Tensor> inputs = {Tensor({3}, {-2, 0, 0.5F})};
  if (step.has_operand()) inputs.push_back(Tensor({3}, {4, 4, 0.5F}));
  check_gives(op::Elementwise{{step}}, inputs, {Tensor({3}, expected)});
}

TEST_CASE("softplus and sigmoid do not overflow") {
  const Tensor x({2}, {-200, 200});
  check_gives(op::Elementwise{{{Function::kSoftplus}}}, {x}, {Tensor({2}, {0.0F, 200})});
  check_gives(op::Elementwise{{{Function::kSigmoid}}}, {x}, {Tensor({2}, {0.0F, 1})});
}

TEST_CASE("operands line up from their axis, repeat along the others, and are taken in order") {
  const Steps steps = {{.function = Function::kMul, .axis = 1},
                       {.function = Function::kAdd, .alpha = 1, .broadcast = true},
                       {.function = Function::kDiv}};
  check_gives(op::Elementwise{steps},
              {ramp({2, 2, 2}), Tensor({2}, {1, -1}), Tensor({2, 1, 2}, {10, 20, 30, 40}), Tensor({}, {0.5F})},
              {Tensor({2, 2, 2}, {20, 42, 16, 34, 68, 90, 48, 66})});
}

}  // namespace
}  // namespace netc::test
