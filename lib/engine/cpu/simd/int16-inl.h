// Highway includes this once for each target, so the guard toggles.
#if defined(NETC_CPU_SIMD_INT16_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NETC_CPU_SIMD_INT16_INL_H
#undef NETC_CPU_SIMD_INT16_INL_H
#else
#define NETC_CPU_SIMD_INT16_INL_H
#endif

#include "cpu/simd/int16.h"
#include "cpu/simd/vector-inl.h"

// As NETC_EXPORT, for a function that exists only where NETC_HAS_INT16.
#undef NETC_EXPORT_INT16
#if HWY_ONCE
#define NETC_EXPORT_INT16(name)                                                      \
  constinit decltype(netc::cpu::simd::name) netc::cpu::simd::name {                  \
    { nullptr, HWY_CHOOSE_SSE4(name), HWY_CHOOSE_AVX2(name), HWY_CHOOSE_AVX3(name) } \
  }
#else
#define NETC_EXPORT_INT16(name) static_assert(true)
#endif

#if NETC_HAS_INT16
HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {

using WordTag = hn::RebindToSigned<Tag>;
using Words = hn::Vec<WordTag>;
inline constexpr WordTag kWordTag;
inline constexpr hn::Repartition<std::int16_t, Tag> kInt16Tag;

HWY_INLINE Words as_words(Vec bits) { return hn::BitCast(kWordTag, bits); }
HWY_INLINE Vec as_floats(Words bits) { return hn::BitCast(kTag, bits); }

// Adds both products of each word to its sum.
HWY_INLINE Words add_products(Words sums, Words a, Words b) {
  Words unused = hn::Zero(kWordTag);
  return hn::ReorderWidenMulAccumulate(kWordTag, hn::BitCast(kInt16Tag, a), hn::BitCast(kInt16Tag, b), sums, unused);
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
