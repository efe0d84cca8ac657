#include <bit>
#include <cmath>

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

// Rows whose sums are joined in registers, since stores are scarce.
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

// The last bunch overlaps the one before it.
HWY_INLINE Index start_of_bunch(const RowQuantization& job, Index row) { return std::min(row, job.rows - kBunch); }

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
    const Index row = start_of_bunch(job, first + r - r % kBunch) + r % kBunch;
    each[r] = scale_of_extreme_row(job.input + row * job.input_stride, job.values);
  }
  return load(each);
}

constexpr int kManyPairs = 3;

// Goes through a row two vectors at a time. It has kPairs whole pairs or more, and then kTail vectors that are not.
template <int kPairs, int kTail>
class RowWalk {
 public:
  // Rows that get their scales together. Three batches have to stay in the first-level cache.
  static constexpr Index kBatch = kPairs < kManyPairs ? kLanes : std::min<Index>(kLanes, 8);

  explicit RowWalk(Index values)
      : pairs_(values / (2 * kLanes)),
        last_(values - (2 * pairs_ + (kTail == 2 ? 1 : 0)) * kLanes),
        words_(words_for(values % (2 * kLanes))) {}

  // Calls body(pair, whether it is the first, read, the lanes of its words). read(row) gives its one or two vectors.
  template <class Body>
  HWY_INLINE void operator()(const Body& body) const {
    const auto take_whole = [&](Index pair, bool is_first) NETC_INLINED {
      const auto read = [&](const float* row) NETC_INLINED {
        return Vectors<2>{load(row + 2 * pair * kLanes), load(row + (2 * pair + 1) * kLanes)};
      };
      body(pair, is_first, read, AllLanes());
    };
    NETC_UNROLL for (int pair = 0; pair < kPairs; ++pair) take_whole(pair, pair == 0);
    const Index pairs = kPairs < kManyPairs ? kPairs : pairs_;
    for (Index pair = kPairs; pair < pairs; ++pair) take_whole(pair, false);
    const auto read = [&](const float* row) NETC_INLINED {
      row += 2 * pairs * kLanes;
      if constexpr (kTail == 2) {
        return Vectors<2>{load(row), last_.read(row + kLanes)};
      } else {
        return Vectors<1>{last_.read(row)};
      }
    };
    if constexpr (kTail > 0) body(pairs, kPairs == 0, read, words_);
  }

 private:
  template <int kCount>
  struct Vectors {
    static constexpr bool kHasUpper = kCount == 2;
    Vec at[kCount];
  };

  Index pairs_;
  FirstLanes last_;
  FirstLanes words_;
};

// Of a batch.
struct Scales {
  HWY_ALIGN float scales[kLanes];
  HWY_ALIGN float factors[kLanes];
};

// Sums the squares of the batch that starts at row `next`, while it converts the one two before that.
template <bool kMeasures, bool kConverts, bool kCorrects, class Walk>
HWY_INLINE void take_batches(const Walk& walk, const RowQuantization& job, Index next, Vec* squares,
                             const Scales& known) {
  Words products[kBunchesInVector];
  NETC_UNROLL for (Words& sum : products) sum = hn::Zero(kWordTag);
  const Index first = next - 2 * Walk::kBatch;
  const Index bunches = std::min((job.rows - (kConverts ? first : next) + kBunch - 1) / kBunch, Walk::kBatch / kBunch);
  for (Index bunch = 0; bunch < bunches; ++bunch) {
    const Index start = kMeasures ? first + bunch * kBunch : start_of_bunch(job, first + bunch * kBunch);
    const float* ahead =
        kMeasures ? job.input + start_of_bunch(job, next + bunch * kBunch) * job.input_stride : nullptr;
    const float* values = kConverts ? job.input + start * job.input_stride : nullptr;
    float* segment = kConverts ? job.output + start * job.output_stride : nullptr;
    Vec energies[kBunch];
    Words sums[kBunch];
    NETC_UNROLL for (int r = 0; r < kBunch; ++r) {
      const Index row = bunch * kBunch + r;
      const Vec factor = splat(kConverts ? known.factors[row] : 0);
      walk([&](Index pair, bool is_first, const auto& read, auto lanes) NETC_INLINED {
        if constexpr (kMeasures) {
          const auto x = read(ahead);
          Vec both = hn::Mul(x.at[0], x.at[0]);
          if constexpr (x.kHasUpper) both = hn::MulAdd(x.at[1], x.at[1], both);
          energies[r] = is_first ? both : hn::Add(energies[r], both);
        }
        if constexpr (kConverts) {
          const auto x = read(values);
          auto upper = hn::Zero(kInt16Tag);
          if constexpr (x.kHasUpper) upper = hn::BitCast(kInt16Tag, rounded(x.at[1], factor));
          const auto lower = hn::BitCast(kInt16Tag, rounded(x.at[0], factor));
          const Words both = hn::BitCast(kWordTag, hn::ConcatEven(kInt16Tag, upper, lower));
          lanes.write(as_floats(both), segment + kHeaderWords + pair * kLanes);
          if constexpr (kCorrects)
            sums[r] = add_products(is_first ? hn::Zero(kWordTag) : sums[r], both, hn::Shuffle2301(both));
        }
      });
      if constexpr (kConverts && !kCorrects) __builtin_memcpy(segment + kScaleWord, known.scales + row, sizeof(float));
      if (r + 1 == kBunch) break;
      if constexpr (kMeasures) advance(ahead, job.input_stride);
      if constexpr (kConverts) {
        advance(values, job.input_stride);
        advance(segment, job.output_stride);
      }
    }
    if constexpr (kMeasures) squares[bunch] = sum_each<kBunch>(energies);
    if constexpr (kConverts && kCorrects) products[bunch] = sum_each<kBunch>(sums);
  }
  if constexpr (kConverts && kCorrects) {
    static_assert(kScaleWord == 0 && kCorrectionWord == 1);
    HWY_ALIGN float headers[2 * kLanes];
    const Words twice = sum_each<kBunchesInVector>(products);
    hn::StoreInterleaved2(load(known.scales), as_floats(hn::Neg(hn::ShiftRight<1>(twice))), kTag, headers);
    for (Index row = 0; row < bunches * kBunch; row += kBunch) {
      float* segment = job.output + start_of_bunch(job, first + row) * job.output_stride;
      NETC_UNROLL for (Index r = 0; r < kBunch; ++r)
          __builtin_memcpy(segment + r * job.output_stride, headers + 2 * (row + r), 2 * sizeof(float));
    }
  }
}

// A pipeline of three batches, since finding the scales has a long latency and so has fetching the rows.
template <class Walk, bool kCorrects>
HWY_NOINLINE void quantize_in_batches(const RowQuantization& rows) {
  const RowQuantization job = rows;
  const Walk walk(job.values);
  Scales both[2];
  Scales* known = both;
  Scales* coming = both + 1;
  Vec squares[kBunchesInVector];
  NETC_UNROLL for (Vec& sum : squares) sum = splat(1);
  constexpr Index kBatch = Walk::kBatch;
  for (Index next = 0; next - 2 * kBatch < job.rows; next += kBatch, std::swap(known, coming)) {
    if (next > 0 && next - kBatch < job.rows) {
      const Vec scales = scales_of(squares, job, next - kBatch);
      store(scales, coming->scales);
      store(hn::Div(splat(1), scales), coming->factors);
    }
    const bool measures = next < job.rows;
    if (next < 2 * kBatch) {
      if (measures) take_batches<true, false, kCorrects>(walk, job, next, squares, *known);
    } else if (measures) {
      take_batches<true, true, kCorrects>(walk, job, next, squares, *known);
    } else {
      take_batches<false, true, kCorrects>(walk, job, next, squares, *known);
    }
  }
}

void quantize_bunches(const RowQuantization& job) {
  with_constant<kManyPairs + 1>(job.values / (2 * kLanes) + 1, [&](auto pairs) NETC_INLINED {
    with_constant<3>(ceil_div(job.values % (2 * kLanes), kLanes) + 1, [&](auto tail) NETC_INLINED {
      if constexpr (pairs + tail > 2) {
        using Walk = RowWalk<pairs - 1, tail - 1>;
        job.corrects ? quantize_in_batches<Walk, kAddsToMultiply>(job) : quantize_in_batches<Walk, false>(job);
      }
    });
  });
}

}  // namespace

void quantize_rows(const RowQuantization& job) {
  if (job.rows >= kBunch) return quantize_bunches(job);
  for (Index row = 0; row < job.rows; ++row) {
    quantize_bunches({kBunch, job.values, job.input + row * job.input_stride, 0, job.output + row * job.output_stride,
                      0, job.corrects});
  }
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
