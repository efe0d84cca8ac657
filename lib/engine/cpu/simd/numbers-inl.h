// Highway includes this once for each target, so the guard toggles.
#if defined(NETC_CPU_SIMD_NUMBERS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NETC_CPU_SIMD_NUMBERS_INL_H
#undef NETC_CPU_SIMD_NUMBERS_INL_H
#else
#define NETC_CPU_SIMD_NUMBERS_INL_H
#endif

#include <cstdint>

#include "cpu/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {

// A vector of weights, from floats or from the bits of halves.
HWY_INLINE Vec load_numbers(const float* from) { return load(from); }

HWY_INLINE Vec load_numbers(const std::uint16_t* from) {
  const hn::Rebind<hwy::float16_t, Tag> halves;
  return hn::PromoteTo(kTag, hn::LoadU(halves, reinterpret_cast<const hwy::float16_t*>(from)));
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
