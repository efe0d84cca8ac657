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

// Lane r is the sum of vector r's lanes, in an order that does not depend on r.
template <int kCount, Index kLanesLeft = kLanes, class V>
HWY_INLINE V sum_each(const V (&vectors)[kCount]) {
  if constexpr (kLanesLeft == 1) {
    return vectors[0];
  } else {
    const hn::DFromV<V> tag;
    V halved[(kCount + 1) / 2];
    NETC_UNROLL for (int i = 0; i < kCount; i += 2) {
      const V upper = vectors[std::min(i + 1, kCount - 1)];
      halved[i / 2] = hn::Add(hn::ConcatEven(tag, upper, vectors[i]), hn::ConcatOdd(tag, upper, vectors[i]));
    }
    return sum_each<(kCount + 1) / 2, kLanesLeft / 2>(halved);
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

template <int kRows, bool kCorrects>
HWY_NOINLINE void quantize_batch(const RowQuantization& job, const Index* from, const Index* to) {
  const float* const input = job.input;
  float* const output = job.output;
  const Index count = job.values;
  Vec squares[kRows];
  NETC_UNROLL for (Vec& sum : squares) sum = hn::Zero(kTag);
  for_each_vector(count, [&](Index i, auto lanes) NETC_INLINED {
    const float* column = input + i;
    pin(column);
    NETC_UNROLL for (int r = 0; r < kRows; ++r) {
      const Vec x = lanes.read(column + from[r]);
      squares[r] = hn::MulAdd(x, x, squares[r]);
    }
  });
  const Vec energy = sum_each(squares);
  HWY_ALIGN float scales[kLanes];
  Vec scale = hn::Mul(hn::Sqrt(energy), splat(1.0F / kInputLength));
  const auto is_ordinary = hn::And(hn::Gt(energy, splat(0x1p-90F)), hn::Lt(energy, hn::Inf(kTag)));
  if (!hn::AllTrue(kTag, is_ordinary)) {
    std::uint64_t extremes = 0;
    hn::StoreMaskBits(kTag, hn::Not(is_ordinary), reinterpret_cast<std::uint8_t*>(&extremes));
    for (extremes &= (1 << kRows) - 1; extremes != 0; extremes &= extremes - 1) {
      const int r = std::countr_zero(extremes);
      const auto is_row = hn::Eq(hn::Iota(kTag, 0), splat(static_cast<float>(r)));
      scale = hn::IfThenElse(is_row, splat(scale_of_extreme_row(input + from[r], count)), scale);
    }
  }
  store(scale, scales);
  HWY_ALIGN float factors[kLanes];
  store(hn::Div(splat(1), scale), factors);

  Words corrections[kRows];
  NETC_UNROLL for (Words& sum : corrections) sum = hn::Zero(kWordTag);
  const auto convert = [&](Index i, auto lower, auto upper, auto written) NETC_INLINED {
    const float* column = input + i;
    float* words = output + kHeaderWords + i / 2;
    const float* factor = factors;
    pin(column);
    pin(words);
    pin(factor);  // Or they would take the corrections' registers.
    NETC_UNROLL for (int r = 0; r < kRows; ++r) {
      const float* values = column + from[r];
      const Vec by = splat(factor[r]);
      const Words both = hn::BitCast(
          kWordTag, hn::ConcatEven(kInt16Tag, hn::BitCast(kInt16Tag, rounded(upper.read(values + kLanes), by)),
                                   hn::BitCast(kInt16Tag, rounded(lower.read(values), by))));
      written.write(as_floats(both), words + to[r]);
      if constexpr (kCorrects) corrections[r] = add_products(corrections[r], both, hn::Shuffle2301(both));
    }
  };
  Index i = 0;
  for (; i + 2 * kLanes <= count; i += 2 * kLanes) convert(i, AllLanes(), AllLanes(), AllLanes());
  if (const Index left = count - i; left > kLanes) {
    convert(i, AllLanes(), FirstLanes(left - kLanes), FirstLanes(words_for(left)));
  } else if (left > 0) {
    convert(i, FirstLanes(left), NoLanes(), FirstLanes(words_for(left)));
  }

  HWY_ALIGN float headers[2 * kLanes];
  // Each product was taken twice.
  const Vec correction = kCorrects ? as_floats(hn::Neg(hn::ShiftRight<1>(sum_each(corrections)))) : hn::Zero(kTag);
  static_assert(kScaleWord == 0 && kCorrectionWord == 1);
  hn::StoreInterleaved2(load(scales), correction, kTag, headers);
  NETC_UNROLL for (int r = 0; r < kRows; ++r) __builtin_memcpy(output + to[r], headers + 2 * r, 2 * sizeof(float));
}

template <bool kCorrects>
void quantize_batches(const RowQuantization& job) {
  constexpr Index kRowStep = 4;
  const Index rows = std::ssize(job.from);
  Index first = 0;
  for (; first + kLanes <= rows; first += kLanes)
    quantize_batch<kLanes, kCorrects>(job, &job.from[first], job.to + first);
  if (first == rows) return;
  Index from[kLanes];
  Index to[kLanes];
  for (Index r = 0; r < kLanes; ++r) {  // The last row fills up the batch.
    from[r] = job.from[std::min(first + r, rows - 1)];
    to[r] = job.to[std::min(first + r, rows - 1)];
  }
  with_constant<kLanes / kRowStep>(ceil_div(rows - first, kRowStep), [&](auto steps) NETC_INLINED {
    quantize_batch<steps * kRowStep, kCorrects>(job, from, to);
  });
}

}  // namespace

void quantize_rows(const RowQuantization& job) {
  job.corrects ? quantize_batches<kAddsToMultiply>(job) : quantize_batches<false>(job);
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
