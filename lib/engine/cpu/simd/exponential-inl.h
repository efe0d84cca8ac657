// Highway includes this once for each target, so the guard toggles.
#if defined(NETC_CPU_SIMD_EXPONENTIAL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NETC_CPU_SIMD_EXPONENTIAL_INL_H
#undef NETC_CPU_SIMD_EXPONENTIAL_INL_H
#else
#define NETC_CPU_SIMD_EXPONENTIAL_INL_H
#endif

#include <cstdint>
#include <numbers>

#include "cpu/simd/vector-inl.h"

// Functions that are made from a power of two. The polynomials are fitted to the least largest error. All keep a NaN.
HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {

inline constexpr float kLog2E = std::numbers::log2e_v<float>;

// The highest power's coefficient comes first.
template <class... Floats>
HWY_INLINE Vec polynomial(Vec x, float first, Floats... rest) {
  Vec sum = splat(first);
  ((sum = hn::MulAdd(sum, x, splat(rest))), ...);
  return sum;
}

// 0 below float32's normal range, and infinite from 127.5 on.
HWY_INLINE Vec power_of_two(Vec unbounded) {
  const Vec x = at_least(at_most(unbounded, splat(128)), splat(-127));
  const Vec shift = splat(0x1.8p23F + 127);  // Leaves the nearest integer, as an exponent's bits, in the lowest.
  const Vec shifted = hn::Add(x, shift);
  const Vec scale = hn::BitCast(kTag, hn::ShiftLeft<23>(hn::BitCast(hn::RebindToUnsigned<Tag>(), shifted)));
  const Vec fraction = hn::Sub(x, hn::Sub(shifted, shift));
  return hn::Mul(scale, polynomial(fraction, 0.00132647423F, 0.00967151798F, 0.0555073376F, 0.24022242F, 0.693146978F, 1.0F));
}

// numerator / (1 + exp(-slope * x))
HWY_INLINE Vec times_sigmoid(Vec numerator, Vec x, float slope = 1) {
  return hn::Div(numerator, hn::Add(splat(1), power_of_two(hn::Mul(x, splat(-slope * kLog2E)))));
}

// 1 - erf(x), for an x that is not negative.
HWY_INLINE Vec erf_complement(Vec x) {
  return power_of_two(hn::Mul(x, polynomial(at_most(x, splat(4)), 5.79265997e-05F, -0.000177077611F, -0.0030288692F, 0.0303382815F, -0.149492417F, -0.918188874F, -1.62792527F)));
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
