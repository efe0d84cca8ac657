// Highway includes this once for each target, so the guard toggles.
#if defined(NETC_CPU_SIMD_WINOGRAD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NETC_CPU_SIMD_WINOGRAD_INL_H
#undef NETC_CPU_SIMD_WINOGRAD_INL_H
#else
#define NETC_CPU_SIMD_WINOGRAD_INL_H
#endif

#include <array>

#include "cpu/simd/vector-inl.h"
#include "planning/winograd.h"

// Winograd's transforms along one axis.
HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {

// The coefficients, in powers of x * x, of the product of x * x - p * p over every pair but `skipped`.
template <int kSpan>
constexpr std::array<float, kSpan / 2> pair_polynomial(int skipped) {
  std::array<float, kSpan / 2> coefficients{1};
  for (int pair = 0; pair < kSpan / 2 - 1; ++pair) {
    if (pair == skipped) continue;
    const auto root = static_cast<float>(winograd_point(kSpan, pair) * winograd_point(kSpan, pair));
    for (int i = kSpan / 2 - 1; i >= 0; --i)
      coefficients[i] = (i > 0 ? coefficients[i - 1] : 0) - root * coefficients[i];
  }
  return coefficients;
}

// sum + factor * x, for a factor that the compiler knows. Some processors add beside their multipliers.
HWY_INLINE Vec add_multiple(Vec sum, float factor, Vec x) {
  if (factor == 1) return hn::Add(sum, x);
  return factor == -1 ? hn::Sub(sum, x) : hn::MulAdd(splat(factor), x, sum);
}

// Applies that polynomial, whose leading coefficient is 1, to every other value.
template <int kSpan, int kSkipped>
HWY_INLINE Vec apply_polynomial(const Vec* values) {
  constexpr auto kCoefficients = pair_polynomial<kSpan>(kSkipped);
  constexpr Index kDegree = kSpan / 2 - (kSkipped < 0 ? 1 : 2);
  Vec sum = values[2 * kDegree];
  if constexpr (kDegree == 3 && kCoefficients[1] == -kCoefficients[2]) {
    return add_multiple(add_multiple(sum, kCoefficients[0], values[0]), kCoefficients[1],
                        hn::Sub(values[2], values[4]));
  }
  NETC_UNROLL for (Index i = 0; i < kDegree; ++i) sum = add_multiple(sum, kCoefficients[i], values[2 * i]);
  return sum;
}

template <int kSpan, int kPair = 0>
HWY_INLINE void transform_input_line(const Vec (&in)[kSpan], Vec (&out)[kSpan]) {
  if constexpr (kPair < kSpan / 2 - 1) {
    constexpr auto kPoint = static_cast<float>(winograd_point(kSpan, kPair));
    const Vec even = apply_polynomial<kSpan, kPair>(in + 2);
    const Vec odd = apply_polynomial<kSpan, kPair>(in + 1);
    out[2 * kPair + 1] = add_multiple(even, kPoint, odd);
    out[2 * kPair + 2] = add_multiple(even, -kPoint, odd);
    transform_input_line<kSpan, kPair + 1>(in, out);
  } else {
    out[0] = apply_polynomial<kSpan, -1>(in);
    out[kSpan - 1] = apply_polynomial<kSpan, -1>(in + 1);
  }
}

template <int kSpan, int kSide>
HWY_INLINE void transform_output_line(const Vec (&in)[kSpan], Vec (&out)[kSide]) {
  constexpr int kPairs = kSpan / 2 - 1;
  NETC_UNROLL for (int turn = 0; turn < kPairs; ++turn) {
    const int pair = (turn + kPairs / 2) % kPairs;  // The point 1 comes first, as it needs no multiplying.
    const Vec parts[2] = {hn::Add(in[2 * pair + 1], in[2 * pair + 2]), hn::Sub(in[2 * pair + 1], in[2 * pair + 2])};
    float power = 1;
    NETC_UNROLL for (int i = 0; i < kSide; ++i) {
      const Vec part = parts[i % 2];
      if (turn > 0) {
        out[i] = add_multiple(out[i], power, part);
      } else if (i == 0 || i == kSide - 1) {
        out[i] = add_multiple(in[i == 0 ? 0 : kSpan - 1], power, part);
      } else {
        out[i] = power == 1 ? part : hn::Mul(splat(power), part);
      }
      power *= static_cast<float>(winograd_point(kSpan, pair));
    }
  }
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
