// Highway includes this once for each target, so the guard toggles.
#if defined(NETC_CPU_SIMD_BUNCH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NETC_CPU_SIMD_BUNCH_INL_H
#undef NETC_CPU_SIMD_BUNCH_INL_H
#else
#define NETC_CPU_SIMD_BUNCH_INL_H
#endif

#include <cstdint>
#include <numbers>

#include "cpu/simd/plane.h"
#include "cpu/simd/vector-inl.h"

// Arithmetic for functions that are made from a power of two. All of it keeps a NaN.
HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {

inline constexpr float kLog2E = std::numbers::log2e_v<float>;

// Several vectors that take each operation in turn. One alone would leave the processor waiting for its last result.
template <int kCount>
struct Bunch {
  // Of the same vector in each bunch.
  template <class Function, class... Others>
  HWY_INLINE Bunch map(const Function& function, const Others&... others) const {
    Bunch result;
    NETC_UNROLL for (int i = 0; i < kCount; ++i) result.at[i] = function(at[i], others.at[i]...);
    return result;
  }

  // The highest power's coefficient comes first.
  template <class... Floats>
  HWY_INLINE Bunch polynomial(float first, Floats... rest) const {
    Bunch sum = map([&](Vec) NETC_INLINED { return splat(first); });
    [[maybe_unused]] const auto add_term = [&](float term) NETC_INLINED {
      sum = map([&](Vec x, Vec higher) NETC_INLINED { return hn::MulAdd(higher, x, splat(term)); }, sum);
    };
    (add_term(rest), ...);
    return sum;
  }

  HWY_INLINE Bunch times(const Bunch& other) const {
    return map([](Vec x, Vec y) NETC_INLINED { return hn::Mul(x, y); }, other);
  }
  HWY_INLINE Bunch times(float factor) const {
    return map([&](Vec x) NETC_INLINED { return hn::Mul(x, splat(factor)); });
  }
  HWY_INLINE Bunch plus(float term) const {
    return map([&](Vec x) NETC_INLINED { return hn::Add(x, splat(term)); });
  }
  HWY_INLINE Bunch over(const Bunch& other) const {
    return map([](Vec x, Vec y) NETC_INLINED { return hn::Div(x, y); }, other);
  }
  HWY_INLINE Bunch above(float least) const {
    return map([&](Vec x) NETC_INLINED { return at_least(x, splat(least)); });
  }
  HWY_INLINE Bunch below(float most) const {
    return map([&](Vec x) NETC_INLINED { return at_most(x, splat(most)); });
  }

  // For values from -127, which gives 0, to 128. It is infinite from 127.5 on.
  HWY_INLINE Bunch power_of_two(float added = 0) const {
    constexpr float kShift = 0x1.8p23F + 127;  // Leaves the nearest integer, as an exponent's bits, in the lowest.
    const Bunch shifted = plus(kShift);
    const Bunch fraction = map([](Vec x, Vec whole) NETC_INLINED { return hn::Sub(x, whole); }, shifted.plus(-kShift));
    const Bunch scale = shifted.map([](Vec x) NETC_INLINED {
      return hn::BitCast(kTag, hn::ShiftLeft<23>(hn::BitCast(hn::RebindToUnsigned<Tag>(), x)));
    });
    return fraction.polynomial(0.00132647423F, 0.00967151798F, 0.0555073376F, 0.24022242F, 0.693146978F, 1.0F)
        .map([&](Vec x, Vec y) NETC_INLINED { return hn::MulAdd(x, y, splat(added)); }, scale);
  }

  Vec at[kCount];
};

inline constexpr int kBunch = kLanes == 1 ? 1 : kRegisters == 32 ? 6 : 3;

// Writes formula(x) for each bunch of a plane, whose column strides are 1.
template <class Formula>
HWY_INLINE void map_bunches(Source input, Destination output, Extent extent, const Formula& formula) {
  const auto apply = [&](const float* from, Index from_step, float* to, Index to_step, Index count, FirstLanes lanes)
                         NETC_INLINED {
                           Bunch<kBunch> x;
                           NETC_UNROLL for (int i = 0; i < kBunch; ++i) x.at[i] =
                               i < count ? lanes.read(from + i * from_step) : hn::Zero(kTag);
                           x = formula(x);
                           NETC_UNROLL for (int i = 0; i < kBunch; ++i) {
                             if (i < count) lanes.write(x.at[i], to + i * to_step);
                           }
                         };
  // A row's whole bunches go along it, and what is left of the rows goes across them.
  const Index along = extent.columns / (kBunch * kLanes) * (kBunch * kLanes);
  for (Index r = 0; r < extent.rows; ++r) {
    const float* from = input.row(r);
    float* to = output.row(r);
    for (Index c = 0; c < along; c += kBunch * kLanes) {
      Bunch<kBunch> x;
      NETC_UNROLL for (int i = 0; i < kBunch; ++i) x.at[i] = load(from + c + i * kLanes);
      x = formula(x);
      NETC_UNROLL for (int i = 0; i < kBunch; ++i) store(x.at[i], to + c + i * kLanes);
    }
  }
  for (Index c = along; c < extent.columns;) {
    const Index vectors = extent.rows == 1 ? (extent.columns - c) / kLanes : 0;
    const FirstLanes lanes(std::min(kLanes, extent.columns - c));
    for (Index r = 0; r < extent.rows; r += kBunch) {
      apply(input.row(r) + c, vectors > 0 ? kLanes : input.row_stride, output.row(r) + c,
            vectors > 0 ? kLanes : output.row_stride, vectors > 0 ? vectors : extent.rows - r, lanes);
    }
    c += std::max<Index>(vectors, 1) * kLanes;
  }
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
