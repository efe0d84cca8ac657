// Highway includes this once for each target, so the guard toggles.
#if defined(NETC_CPU_SIMD_VECTOR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NETC_CPU_SIMD_VECTOR_INL_H
#undef NETC_CPU_SIMD_VECTOR_INL_H
#else
#define NETC_CPU_SIMD_VECTOR_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <algorithm>
#include <type_traits>

#include "cpu/simd/activation.h"
#include "cpu/simd/target.h"

// An array of vectors stays in registers only if every loop over it is unrolled.
#ifndef NETC_UNROLL
#define NETC_UNROLL _Pragma("GCC unroll 16")
#endif
// For lambdas, which would otherwise miss the target and keep the vectors that they capture in memory.
#define NETC_INLINED HWY_ATTR __attribute__((always_inline))

// Other processors multiply 16-bit integers no quicker than floats.
#undef NETC_HAS_INT16
#define NETC_HAS_INT16 (HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4)

// Defines a Dispatched from each target's function of that name, once the last target has been compiled.
#undef NETC_EXPORT
#if HWY_ONCE
#define NETC_EXPORT(name) \
  constinit decltype(netc::cpu::simd::name) netc::cpu::simd::name { NETC_FORMS(name) }
#else
#define NETC_EXPORT(name) static_assert(true)
#endif

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::ScalableTag<float>;
using Vec = hn::Vec<Tag>;
inline constexpr Tag kTag;
inline constexpr Index kLanes = hn::MaxLanes(kTag);
inline constexpr int kRegisters = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM_A64 ? 32 : 16;

// The dense product's tile: as many sums as leave registers for one row of weights and one input.
inline constexpr int kStripVectors = kRegisters == 32 ? 4 : 2;
inline constexpr int kPairedVectors = kLanes == 1 ? 0 : kStripVectors - 1;
inline constexpr int kSkippingVectors = kRegisters == 32 ? 10 : 6;
inline constexpr bool kAddsToMultiply = kRegisters == 32;  // Whether Int16Unit::kVnniAndAdders is built.
constexpr int tile_rows(int vectors) { return vectors == kStripVectors ? 6 : 8; }

// A long sum goes in stages, since a float that has grown large rounds small terms away.
inline constexpr Index kTermsInSubtotal = 1024;

HWY_INLINE Vec splat(float value) { return hn::Set(kTag, value); }
HWY_INLINE Vec load(const float* from) { return hn::LoadU(kTag, from); }
HWY_INLINE void store(Vec value, float* to) { hn::StoreU(value, kTag, to); }

// Hides where a pointer came from. The compiler would otherwise keep each multiple of a stride, mostly on the stack.
template <class T>
HWY_INLINE void pin(T*& pointer) {
  asm("" : "+r"(pointer));
}

// The compiler would otherwise load it again for each use.
HWY_INLINE void keep_in_register([[maybe_unused]] Vec& value) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
  asm("" : "+v"(value.raw));
#endif
}

template <class Float>
HWY_INLINE void advance(Float*& pointer, Index stride) {
  pointer += stride;
  pin(pointer);
}

// Access to a whole vector.
struct AllLanes {
  HWY_INLINE Vec read(const float* from) const { return load(from); }
  HWY_INLINE void write(Vec value, float* to) const { store(value, to); }
  HWY_INLINE Vec keep(Vec value) const { return value; }
};

// Access to a vector's first lanes. It never touches the memory past them, which may be another thread's or unmapped.
class FirstLanes {
 public:
  explicit FirstLanes(Index count) : count_(count), mask_(hn::FirstN(kTag, count)) {}

  // The other lanes are zero.
  HWY_INLINE Vec read(const float* from) const {
#if HWY_TARGET <= HWY_AVX2
    return hn::MaskedLoad(mask_, kTag, from);
#else
    if (count_ == kLanes) return load(from);
    float lanes[kLanes] = {};
    copy_lanes(from, lanes);
    return load(lanes);
#endif
  }

  HWY_INLINE void write(Vec value, float* to) const {
#if HWY_TARGET <= HWY_AVX3
    hn::BlendedStore(value, mask_, kTag, to);
#else  // AVX2's masked store is very slow on AMD processors.
    if (count_ == kLanes) return store(value, to);
    float lanes[kLanes];
    store(value, lanes);
    copy_lanes(lanes, to);
#endif
  }

  // Zeroes the other lanes.
  HWY_INLINE Vec keep(Vec value) const { return hn::IfThenElseZero(mask_, value); }

 private:
  HWY_INLINE void copy_lanes(const float* from, float* to) const {
    NETC_UNROLL for (Index piece = kLanes / 2; piece > 0; piece /= 2) {
      if ((count_ & piece) == 0) continue;
      __builtin_memcpy(to, from, piece * sizeof(float));
      from += piece;
      to += piece;
    }
  }

  [[maybe_unused]] Index count_;
  hn::Mask<Tag> mask_;
};

// Calls body(first, lanes) for each vector of `count` floats.
template <class Body>
HWY_INLINE void for_each_vector(Index count, const Body& body) {
  Index first = 0;
  for (; first + kLanes <= count; first += kLanes) body(first, AllLanes());
  if (first < count) body(first, FirstLanes(count - first));
}

// Calls body with `value`, which is from 1 to kMost, as a compile-time constant.
template <int kMost, class Body>
HWY_INLINE void with_constant(Index value, const Body& body) {
  if constexpr (kMost > 1) {
    if (value < kMost) return with_constant<kMost - 1>(value, body);
  }
  body(std::integral_constant<int, kMost>());
}

HWY_INLINE Vec leak(Vec x, Vec slope) { return hn::IfNegativeThenElse(x, hn::Mul(x, slope), x); }

// As in Caffe, these keep an x that is NaN, and ignore a bound that is. Only x86's Max and Min do so themselves.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
HWY_INLINE Vec at_least(Vec x, Vec lower) { return hn::Max(lower, x); }
HWY_INLINE Vec at_most(Vec x, Vec upper) { return hn::Min(upper, x); }
#else
HWY_INLINE Vec at_least(Vec x, Vec lower) { return hn::IfThenElse(hn::Lt(x, lower), lower, x); }
HWY_INLINE Vec at_most(Vec x, Vec upper) { return hn::IfThenElse(hn::Lt(upper, x), upper, x); }
#endif

HWY_INLINE float sum_of_lanes(Vec values) { return hn::GetLane(hn::SumOfLanes(kTag, values)); }

// Highway's result is undefined near overflow and for a NaN. This is infinite from there on, and keeps a NaN.
HWY_INLINE Vec exp_in_range(Vec x) {
  const Vec most = splat(88);
  return hn::IfThenElse(hn::Le(x, most), hn::Exp(kTag, at_most(most, x)), hn::Mul(x, hn::Inf(kTag)));
}

// Corrects a mean by the mean of what is left without it. Equal values then give exactly their own value.
HWY_INLINE Vec refined_mean(Vec mean, Vec left) {
  return hn::IfThenElse(hn::IsFinite(left), hn::Add(mean, left), mean);
}

// An activation, ready for one vector of channels.
class Activator {
 public:
  Activator(const Activation& activation, Index channel)
      : leaky_(activation.slopes != nullptr),
        has_lower_(activation.lower > -Activation::kUnbounded),
        has_upper_(activation.upper < Activation::kUnbounded),
        slope_(leaky_ ? load(activation.slopes + channel) : hn::Zero(kTag)),
        lower_(splat(activation.lower)),
        upper_(splat(activation.upper)) {}

  // For vectors of one channel.
  static HWY_INLINE Activator in_every_lane(const Activation& activation, Index channel) {
    Activator result(activation, channel);
    if (result.leaky_) result.slope_ = splat(activation.slopes[channel]);
    return result;
  }

  HWY_INLINE Vec operator()(Vec x) const { return at_most(at_least(leaky_ ? leak(x, slope_) : x, lower_), upper_); }

  // Spends a branch to leave out what most activations lack.
  template <int kCount>
  HWY_INLINE void each(Vec (&values)[kCount]) const {
    if (leaky_) NETC_UNROLL for (Vec& x : values) x = leak(x, slope_);
    if (has_lower_) NETC_UNROLL for (Vec& x : values) x = at_least(x, lower_);
    if (has_upper_) NETC_UNROLL for (Vec& x : values) x = at_most(x, upper_);
  }

 private:
  bool leaky_;
  bool has_lower_;
  bool has_upper_;
  Vec slope_;
  Vec lower_;
  Vec upper_;
};

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
