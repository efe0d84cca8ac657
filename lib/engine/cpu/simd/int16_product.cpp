#include "cpu/simd/int16.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/int16_product.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/int16-inl.h"
#include "cpu/simd/sums-inl.h"

#if NETC_HAS_INT16
HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {
namespace {

// Highway 1.0.3 lacks VNNI. Assembly also keeps the compiler from copying each sum, or from putting off its addition.
template <Int16Unit kUnit>
HWY_INLINE void multiply_add(Words& sums, Words a, Words b) {
  if constexpr (HWY_TARGET > HWY_AVX2) {
    asm("paddd %1, %0" : "+x"(sums.raw) : "x"(add_products(hn::Zero(kWordTag), a, b).raw));
  } else if constexpr (kUnit == Int16Unit::kPlain) {
    asm("vpaddd %1, %0, %0" : "+v"(sums.raw) : "v"(add_products(hn::Zero(kWordTag), a, b).raw));
  } else if constexpr (HWY_TARGET <= HWY_AVX3) {
    asm("vpdpwssd %2, %1, %0" : "+v"(sums.raw) : "v"(a.raw), "v"(b.raw));
  } else {
    asm("%{vex%} vpdpwssd %2, %1, %0" : "+x"(sums.raw) : "x"(a.raw), "x"(b.raw));
  }
}

HWY_INLINE Words add_halves(Words a, Words b) {
  return hn::BitCast(kWordTag, hn::Add(hn::BitCast(kInt16Tag, a), hn::BitCast(kInt16Tag, b)));
}

// Every other row trades a multiplication for two additions, which keeps all four vector units busy.
constexpr bool adds_first(Int16Unit unit, int row) { return unit == Int16Unit::kVnniAndAdders && row % 2 == 0; }

constexpr int most_rows(Int16Unit unit, int vectors) {
  if (unit != Int16Unit::kVnniAndAdders) return tile_rows(vectors);
  return vectors == 4 ? 5 : 7;
}

template <int kRows, int kVectors, Int16Unit kUnit>
HWY_NOINLINE void multiply_words(const DenseProduct& product, Index words, const Sums& sums, const StripPart& part) {
  constexpr Index kWidth = kVectors * kLanes;
  constexpr int kWordsAtOnce = kUnit == Int16Unit::kVnniAndAdders ? 2 : 1;
  Prefetcher ahead = part.prefetcher;
  const float* const input = product.input + part.repeat * product.repeats.input;
  const float* const segments = product.weights + part.repeat * product.repeats.weights;
  SumTile<kVectors> tile(sums, part.first_row, part.repeat * product.repeats.output);
  const Index* rows = &product.rows[part.first_row];
  for (Index left = part.tiles; left > 0; --left, rows += kRows) {
    part.claimer.advance<kWidth>();
    const float* inputs[kRows];
    Words at[kRows][kVectors];
    NETC_UNROLL for (int r = 0; r < kRows; ++r) {
      inputs[r] = input + rows[r];
      pin(inputs[r]);
      NETC_UNROLL for (int v = 0; v < kVectors; ++v) {
        at[r][v] = !adds_first(kUnit, r) ? hn::Zero(kWordTag)
                                         : hn::Add(as_words(splat(inputs[r][kCorrectionWord])),
                                                   as_words(load(segments + kCorrectionWord * kWidth + v * kLanes)));
      }
    }
    const float* weights = segments + kHeaderWords * kWidth;
    Index word = kHeaderWords;
    do {
      Words factors[kWordsAtOnce][kVectors];
      NETC_UNROLL for (auto& row : factors) {
        NETC_UNROLL for (int v = 0; v < kVectors; ++v) {
          Vec bits = load(weights + v * kLanes);
          keep_in_register(bits);
          row[v] = as_words(bits);
        }
        weights += kWidth;
      }
      NETC_UNROLL for (int i = 0; i < kPrefetches<kVectors>; ++i) ahead.advance();
      NETC_UNROLL for (int r = 0; r < kRows; ++r) {
        Words x[kWordsAtOnce];
        NETC_UNROLL for (int k = 0; k < kWordsAtOnce; ++k) x[k] = as_words(splat(inputs[r][word + k]));
        NETC_UNROLL for (int v = 0; v < kVectors; ++v) {
          constexpr int kLast = kWordsAtOnce - 1;
          if (adds_first(kUnit, r)) {
            multiply_add<kUnit>(at[r][v], add_halves(x[0], factors[kLast][v]), add_halves(x[kLast], factors[0][v]));
            continue;
          }
          NETC_UNROLL for (int k = 0; k < kWordsAtOnce; ++k) multiply_add<kUnit>(at[r][v], x[k], factors[k][v]);
        }
      }
    } while ((word += kWordsAtOnce) != kHeaderWords + words);

    // The input's scale comes last, so that nothing overflows before the result does.
    Vec totals[kRows][kVectors];
    const float* scales = segments + kScaleWord * kWidth;
    pin(scales);
    NETC_UNROLL for (int r = 0; r < kRows; ++r) {
      const Vec scale = splat(inputs[r][kScaleWord]);
      tile.start_row(totals[r], [&](Vec start, int v) NETC_INLINED {
        return hn::MulAdd(hn::Mul(hn::ConvertTo(kTag, at[r][v]), load(scales + v * kLanes)), scale, start);
      });
    }
    tile.finish(totals);
  }
  part.prefetcher = ahead;
}

template <int kVectors, Int16Unit kUnit>
void multiply_words(const DenseProduct& product, Index words, const Sums& sums) {
  const Index steps = kUnit == Int16Unit::kVnniAndAdders ? words / 2 : words;
  for_each_part<most_rows(kUnit, kVectors), kVectors>(
      product, steps, [&](auto rows, const StripPart& part) NETC_INLINED {
        multiply_words<rows, kVectors, kUnit>(product, words, sums, part);
      });
}

}  // namespace

void multiply_int16(const DenseProduct& product, Int16Depth depth, const Sums& sums) {
  with_constant<kStripVectors>(ceil_div(sums.columns, kLanes), [&](auto vectors) NETC_INLINED {
    if constexpr (kAddsToMultiply && vectors > 1) {
      if (depth.unit == Int16Unit::kVnniAndAdders)
        return multiply_words<vectors, Int16Unit::kVnniAndAdders>(product, depth.words, sums);
    }
    if constexpr (HWY_TARGET <= HWY_AVX2) {
      if (depth.unit >= Int16Unit::kVnni) return multiply_words<vectors, Int16Unit::kVnni>(product, depth.words, sums);
    }
    multiply_words<vectors, Int16Unit::kPlain>(product, depth.words, sums);
  });
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

NETC_EXPORT_INT16(multiply_int16);
