#include <bit>
#include <cmath>
#include <optional>

#include "base/memory.h"
#include "cpu/simd/int16.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/quantize.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/int16-inl.h"

#if NETC_HAS_INT16
HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {
namespace {

constexpr float kLeastMagnitude = 0x1p-110F;  // Scales of less would be denormal.

// The nearest integer to x * factor is in each word's lower half.
HWY_INLINE Words rounded(Vec x, Vec factor) { return as_words(hn::MulAdd(x, factor, splat(0x1.8p23F))); }

// As bits, magnitudes are ordered like numbers, with NaN above all.
HWY_INLINE Words larger_magnitude(Words largest, Vec x) { return hn::Max(largest, as_words(hn::Abs(x))); }

HWY_INLINE float largest_magnitude(const float* values, Index count) {
  Words largest = hn::Zero(kWordTag);
  for_each_vector(
      count, [&](Index i, auto lanes) NETC_INLINED { largest = larger_magnitude(largest, lanes.read(values + i)); });
  return hn::GetLane(as_floats(hn::MaxOfLanes(kWordTag, largest)));
}

// Rows that go through the loops together. Their sums are joined in registers, since stores are scarce.
constexpr int kBunch = 4;
constexpr Index kBunchesInVector = kLanes / kBunch;

// Gives each vector an equal share of the lanes, which has the sum of its own. No sum's order depends on its place.
template <Index kCount, class V>
HWY_INLINE V sum_each(const V* vectors) {
  if constexpr (kCount == 1) {
    return *vectors;
  } else {
    const hn::DFromV<V> tag;
    const V lower = sum_each<kCount / 2>(vectors);
    const V upper = sum_each<kCount / 2>(vectors + kCount / 2);
    return hn::Add(hn::ConcatEven(tag, upper, lower), hn::ConcatOdd(tag, upper, lower));
  }
}

// For a row whose squares are beyond the range of floats.
HWY_NOINLINE float scale_of_extreme_row(const float* values, Index count) {
  const float largest = largest_magnitude(values, count);
  if (largest <= kLeastMagnitude) return kLeastMagnitude * (16.0F / kInputLength);
  if (!std::isfinite(largest)) return NAN;
  double energy = 0;
  for (const double value : std::span(values, count)) energy += value * value;
  return static_cast<float>(std::sqrt(energy) / kInputLength);
}

// Of kLanes rows, from the squares of their bunches.
HWY_INLINE Vec scales_of(const Vec* squares, const RowQuantization& job, Index first) {
  const Vec energy = sum_each<kBunchesInVector>(squares);
  const Vec scales = hn::Mul(hn::Sqrt(energy), splat(1.0F / kInputLength));
  const auto is_ordinary = hn::And(hn::Gt(energy, splat(0x1p-90F)), hn::Lt(energy, hn::Inf(kTag)));
  if (HWY_LIKELY(hn::AllTrue(kTag, is_ordinary))) return scales;
  float each[kLanes];
  store(scales, each);
  std::uint64_t extremes = 0;
  hn::StoreMaskBits(kTag, hn::Not(is_ordinary), reinterpret_cast<std::uint8_t*>(&extremes));
  for (; extremes != 0; extremes &= extremes - 1) {
    const int r = std::countr_zero(extremes);
    each[r] = scale_of_extreme_row(job.input + job.from[std::min(first + r, std::ssize(job.from) - 1)], job.values);
  }
  return load(each);
}

constexpr int kManyPairs = 2;

// Goes through a row two vectors at a time. It has kPairs whole pairs or more, and then kTail vectors that are not.
template <int kPairs, int kTail>
class RowWalk {
 public:
  explicit RowWalk(Index values)
      : whole_(kPairs < kManyPairs ? kPairs * 2 * kLanes : values / (2 * kLanes) * (2 * kLanes)),
        last_(values - whole_ - (kTail == 2 ? kLanes : 0)),
        words_(words_for(values - whole_)) {}

  // Calls body(row, first value, lower vector, upper vector, the lanes of its words).
  template <class Body>
  HWY_INLINE void operator()(const float* const (&rows)[kBunch], const Body& body) const {
    if constexpr (kPairs > 0) {
      Index i = 0;
      do {
        NETC_UNROLL for (int r = 0; r < kBunch; ++r) body(r, i, load(rows[r] + i), load(rows[r] + i + kLanes), AllLanes());
      } while (kPairs == kManyPairs && (i += 2 * kLanes) != whole_);
    }
    NETC_UNROLL for (int r = 0; r < kBunch; ++r) {
      const float* tail = rows[r] + whole_;
      if constexpr (kTail == 1) body(r, whole_, last_.read(tail), std::nullopt, words_);
      if constexpr (kTail == 2) body(r, whole_, load(tail), last_.read(tail + kLanes), words_);
    }
  }

 private:
  Index whole_;
  FirstLanes last_;
  FirstLanes words_;
};

template <class Upper>
constexpr bool kIsVector = std::is_same_v<Upper, Vec>;

template <class Upper>
HWY_INLINE Words rounded_pairs(Vec lower, Upper upper, Vec factor) {
  auto second = hn::Zero(kInt16Tag);
  if constexpr (kIsVector<Upper>) second = hn::BitCast(kInt16Tag, rounded(upper, factor));
  return hn::BitCast(kWordTag, hn::ConcatEven(kInt16Tag, second, hn::BitCast(kInt16Tag, rounded(lower, factor))));
}

// The last row fills up the last bunch.
template <class Float>
HWY_INLINE void find_bunch(Float* base, const Index* offsets, Index left, Float* (&rows)[kBunch]) {
  if (HWY_LIKELY(left >= kBunch)) {
    NETC_UNROLL for (int r = 0; r < kBunch; ++r) rows[r] = base + offsets[r];
  } else {
    NETC_UNROLL for (int r = 0; r < kBunch; ++r) rows[r] = base + offsets[std::min<Index>(r, left - 1)];
  }
}

// Each step takes many rows, since it has a long latency. They stay in the first-level cache meanwhile.
template <class Walk, bool kCorrects>
HWY_NOINLINE void quantize_in_steps(const RowQuantization& job) {
  constexpr Index kMostRows = 64;
  constexpr Index kCachedValues = 4096;
  const Walk walk(job.values);
  const float* const input = job.input;
  float* const output = job.output;
  const Index all_rows = std::ssize(job.from);
  const Index most_rows = std::min(round_up(kCachedValues / job.values, kLanes), kMostRows);
  for (Index first = 0; first < all_rows; first += most_rows) {
    const Index rows = std::min(most_rows, all_rows - first);
    const Index* const from = &job.from[first];
    const Index* const to = job.to + first;
    const float* values[kBunch];
    float* segments[kBunch];

    Vec squares[kMostRows / kBunch];
    Vec* next_squares = squares;
    for (Index row = 0; row < rows; row += kBunch) {
      find_bunch(input, from + row, rows - row, values);
      Vec sums[kBunch];
      NETC_UNROLL for (Vec& sum : sums) sum = hn::Zero(kTag);
      walk(values, [&]<class Upper>(int r, Index, Vec lower, Upper upper, auto) NETC_INLINED {
        Vec both = hn::Mul(lower, lower);
        if constexpr (kIsVector<Upper>) both = hn::MulAdd(upper, upper, both);
        sums[r] = hn::Add(sums[r], both);
      });
      *next_squares++ = sum_each<kBunch>(sums);
    }
    while ((next_squares - squares) % kBunchesInVector != 0) *next_squares++ = splat(1);

    HWY_ALIGN float scales[kMostRows];
    HWY_ALIGN float factors[kMostRows];
    for (Index row = 0; row < rows; row += kLanes) {
      const Vec scale = scales_of(squares + row / kBunch, job, first + row);
      store(scale, scales + row);
      store(hn::Div(splat(1), scale), factors + row);
    }

    Words products[kMostRows / kBunch];
    Words* next_products = products;
    const Index ahead = first + rows < all_rows ? from[rows] - from[0] : 0;
    for (Index row = 0; row < rows; row += kBunch) {
      find_bunch(input, from + row, rows - row, values);
      find_bunch(output, to + row, rows - row, segments);
      Vec by[kBunch];
      Words sums[kBunch];
      NETC_UNROLL for (int r = 0; r < kBunch; ++r) {
        by[r] = splat(factors[row + r]);
        sums[r] = hn::Zero(kWordTag);
      }
      walk(values, [&]<class Upper>(int r, Index i, Vec lower, Upper upper, auto lanes) NETC_INLINED {
        NETC_UNROLL for (Index line = 0; line < (kIsVector<Upper> ? 2 : 1) * kLanes; line += kAlignmentFloats)
            __builtin_prefetch(values[r] + i + ahead + line);
        const Words both = rounded_pairs(lower, upper, by[r]);
        lanes.write(as_floats(both), segments[r] + kHeaderWords + (i >> 1));
        if constexpr (kCorrects) sums[r] = add_products(sums[r], both, hn::Shuffle2301(both));
      });
      if constexpr (kCorrects) {
        *next_products++ = sum_each<kBunch>(sums);
      } else {
        NETC_UNROLL for (int r = 0; r < kBunch; ++r) __builtin_memcpy(segments[r] + kScaleWord, scales + row + r, sizeof(float));
      }
    }
    if constexpr (!kCorrects) continue;

    static_assert(kScaleWord == 0 && kCorrectionWord == 1);
    HWY_ALIGN float headers[2 * kMostRows];
    while ((next_products - products) % kBunchesInVector != 0) *next_products++ = hn::Zero(kWordTag);
    for (Index row = 0; row < rows; row += kLanes) {
      const Words twice = sum_each<kBunchesInVector>(products + row / kBunch);
      hn::StoreInterleaved2(load(scales + row), as_floats(hn::Neg(hn::ShiftRight<1>(twice))), kTag, headers + 2 * row);
    }
    for (Index row = 0; row < rows; row += kBunch) {
      find_bunch(output, to + row, rows - row, segments);
      NETC_UNROLL for (int r = 0; r < kBunch; ++r) __builtin_memcpy(segments[r], headers + 2 * (row + r), 2 * sizeof(float));
    }
  }
}

}  // namespace

void quantize_rows(const RowQuantization& job) {
  with_constant<kManyPairs + 1>(job.values / (2 * kLanes) + 1, [&](auto pairs) NETC_INLINED {
    with_constant<3>(ceil_div(job.values % (2 * kLanes), kLanes) + 1, [&](auto tail) NETC_INLINED {
      using Walk = RowWalk<pairs - 1, tail - 1>;
      job.corrects ? quantize_in_steps<Walk, kAddsToMultiply>(job) : quantize_in_steps<Walk, false>(job);
    });
  });
}

void quantize_columns(const float* weights, Index rows, Index width, float* segments) {
  for (Index column = 0; column < width; column += kLanes) {
    const auto weight = [&](Index row)
                            NETC_INLINED { return row < rows ? load(weights + row * width + column) : hn::Zero(kTag); };
    Words largest = as_words(splat(kLeastMagnitude));
    for (Index row = 0; row < rows; ++row) largest = larger_magnitude(largest, weight(row));
    Vec factor = hn::Div(splat(kLargestWeight), as_floats(largest));
    Vec energy = hn::Zero(kTag);
    for (Index row = 0; row < rows; ++row) {
      const Vec scaled = hn::Mul(weight(row), factor);
      energy = hn::MulAdd(scaled, scaled, energy);
    }
    factor = hn::Mul(factor, at_most(hn::Div(splat(kWeightLength), hn::Sqrt(energy)), splat(1)));
    const auto word = [&](Index index) NETC_INLINED {
      const Words both = hn::Or(hn::And(rounded(weight(2 * index), factor), hn::Set(kWordTag, 0xFFFF)),
                                hn::ShiftLeft<16>(rounded(weight(2 * index + 1), factor)));
      store(as_floats(both), segments + (kHeaderWords + index) * width + column);
      return both;
    };
    Words correction = hn::Zero(kWordTag);
    for (Index index = 0; index < words_for(rows); index += 2)
      correction = add_products(correction, word(index), word(index + 1));
    store(hn::Div(splat(1), factor), segments + kScaleWord * width + column);
    store(as_floats(hn::Neg(correction)), segments + kCorrectionWord * width + column);
  }
}

float scale_to_halves(std::span<const float> row, std::uint16_t* halves) {
  constexpr int kTopExponent = 14;  // The largest half is just under 2^16.
  const float largest = std::max(largest_magnitude(row.data(), std::ssize(row)), kLeastMagnitude);
  const int exponent = std::isfinite(largest) ? std::ilogb(largest) - kTopExponent : 0;
  const Vec factor = splat(std::ldexp(1.0F, -exponent));
  const hn::Rebind<hwy::float16_t, Tag> tag;
  for_each_vector(std::ssize(row), [&](Index i, auto lanes) NETC_INLINED {
    hn::StoreU(hn::DemoteTo(tag, hn::Mul(lanes.read(&row[i]), factor)), tag,
               reinterpret_cast<hwy::float16_t*>(halves + i));
  });
  return std::ldexp(1.0F, exponent);
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

NETC_EXPORT_INT16(quantize_rows);
NETC_EXPORT_INT16(quantize_columns);
NETC_EXPORT_INT16(scale_to_halves);
