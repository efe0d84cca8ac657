#include "cpu/simd/plane.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/gates.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/bunch-inl.h"

// The polynomials are fitted to the least largest error.
HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {
namespace {

using Values = Bunch<kBunch>;

// 1 + exp(-slope * x)
HWY_INLINE Values sigmoid_divisor(const Values& x, float slope) {
  return x.times(-slope * kLog2E).below(128).above(-127).power_of_two(1);
}

HWY_INLINE Values magnitude(const Values& x) {
  return x.map([](Vec v) NETC_INLINED { return hn::Abs(v); });
}

// Near 0 the complement would lose the digits, so the series serves there.
HWY_INLINE Values fitted_erf(const Values& x) {
  const Values size = magnitude(x).below(4);
  const Values complement = size.polynomial(5.79265997e-05F, -0.000177077611F, -0.0030288692F, 0.0303382815F,
                                            -0.149492417F, -0.918188874F, -1.62792527F, 0.0F)
                                .power_of_two();
  const Values series = x.times(x).polynomial(-0.026866171F, 0.11283792F, -0.37612639F, 1.1283792F).times(x);
  return x.map(
      [](Vec v, Vec near, Vec far) NETC_INLINED {
        return hn::IfThenElse(hn::Lt(hn::Abs(v), splat(0.25F)), near, hn::CopySign(hn::Sub(splat(1), far), v));
      },
      series, complement);
}

// A ReLU, less |x| times the normal distribution's tail.
HWY_INLINE Values gelu(const Values& x) {
  const Values size = magnitude(x).below(6);
  const Values tail = size.polynomial(2.38614799e-05F, -0.000689340102F, 0.00782349973F, -0.0530276584F, -0.459041521F,
                                      -1.15112184F, -1.0F)
                          .power_of_two();
  return x.above(0).map([](Vec relu, Vec a, Vec b) NETC_INLINED { return hn::NegMulAdd(a, b, relu); }, size, tail);
}

// tanh(log(1 + e)) is n / (n + 2), where n = e * (e + 2).
HWY_INLINE Values mish(const Values& x) {
  const Values e = x.times(kLog2E).below(30).above(-127).power_of_two();
  const Values n = e.plus(2).times(e);
  return n.over(n.plus(2)).times(x);
}

template <Function kFunction>
HWY_NOINLINE void map_gate(const Step step, const Step then, Source input, Destination output, Extent extent) {
  const bool is_scaled = then.alpha != 1 || then.beta != 0;
  map_bunches(input, output, extent, [&](Values x) NETC_INLINED {
    if constexpr (kFunction == Function::kSigmoid) x = x.polynomial(1.0F).over(sigmoid_divisor(x, 1));
    if constexpr (kFunction == Function::kSwish) x = x.over(sigmoid_divisor(x, step.alpha));
    if constexpr (kFunction == Function::kHardSwish) x = x.polynomial(step.alpha, step.beta).below(1).above(0).times(x);
    if constexpr (kFunction == Function::kErf) x = fitted_erf(x);
    if constexpr (kFunction == Function::kGelu) x = gelu(x);
    if constexpr (kFunction == Function::kMish) x = mish(x);
    return is_scaled ? x.polynomial(then.alpha, then.beta) : x;
  });
}

}  // namespace

void apply_gate(const Step& step, const Step& then, Source input, Destination output, Extent extent) {
  if (input.row_stride == extent.columns && output.row_stride == extent.columns)
    extent = {1, extent.rows * extent.columns};
  switch (step.function) {
    case Function::kSigmoid:
      return map_gate<Function::kSigmoid>(step, then, input, output, extent);
    case Function::kSwish:
      return map_gate<Function::kSwish>(step, then, input, output, extent);
    case Function::kHardSwish:
      return map_gate<Function::kHardSwish>(step, then, input, output, extent);
    case Function::kErf:
      return map_gate<Function::kErf>(step, then, input, output, extent);
    case Function::kGelu:
      return map_gate<Function::kGelu>(step, then, input, output, extent);
    default:
      return map_gate<Function::kMish>(step, then, input, output, extent);
  }
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

NETC_EXPORT(apply_gate);
