// Highway includes this once for each target, so the guard toggles.
#if defined(NETC_CPU_SIMD_SUMS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NETC_CPU_SIMD_SUMS_INL_H
#undef NETC_CPU_SIMD_SUMS_INL_H
#else
#define NETC_CPU_SIMD_SUMS_INL_H
#endif

#include "cpu/simd/product.h"
#include "cpu/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {

// Some rows of Sums, held in registers.
template <int kRows, int kVectors>
struct SumTile {
  Vec at[kRows][kVectors];

  template <class Body>
  HWY_INLINE void for_each(const Body& body) {
    NETC_UNROLL for (int r = 0; r < kRows; ++r) {
      NETC_UNROLL for (int v = 0; v < kVectors; ++v) body(at[r][v], r, v * kLanes);
    }
  }

  HWY_INLINE void start(const Sums& sums, Index row) {
    const float* from = sums.start + row * sums.start_stride;
    for_each([&](Vec& sum, int r, Index column) HWY_ATTR { sum = load(from + r * sums.start_stride + column); });
  }

  HWY_INLINE void finish(const Sums& sums, Index row) {
    constexpr Index kLastColumn = (kVectors - 1) * kLanes;
    const FirstLanes last(sums.columns - kLastColumn);
    if (sums.residual != nullptr) {
      const float* residual = sums.residual + row * sums.residual_stride;
      for_each([&](Vec& sum, int r, Index column) HWY_ATTR {
        const float* from = residual + r * sums.residual_stride + column;
        sum = hn::Add(sum, column == kLastColumn ? last.read(from) : load(from));
      });
    }
    const Activation& activation = sums.activation;
    if (activation.slopes != nullptr) {
      for_each([&](Vec& sum, int, Index column) HWY_ATTR { sum = leak(sum, load(activation.slopes + column)); });
    }
    if (activation.lower > -Activation::kUnbounded) {
      for_each([lower = splat(activation.lower)](Vec& sum, int, Index) HWY_ATTR { sum = at_least(sum, lower); });
    }
    if (activation.upper < Activation::kUnbounded) {
      for_each([upper = splat(activation.upper)](Vec& sum, int, Index) HWY_ATTR { sum = at_most(sum, upper); });
    }
    const Index stride = sums.output_stride;
    float* output = sums.output + row * stride;
    for_each([&](Vec& sum, int r, Index column) HWY_ATTR {
      float* to = output + r * stride + column;
      column == kLastColumn ? last.write(sum, to) : store(sum, to);
    });
  }
};

// Into the second-level cache, since the first is full of what is in use.
HWY_INLINE void prefetch(std::uintptr_t address) {
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
