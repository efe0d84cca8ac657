#pragma once

#include <span>

#include "cpu/simd/product.h"

// Products of 16-bit integers, which need no calibration. Only a target whose Int16Unit is not kNone has them.
//
// A run of inputs, or of one column's weights, is scaled on its own and becomes a segment of 32-bit words: its scale,
// its correction, and then its integers, two in each word and an even number of words. Words lie in arrays of floats.
//
// Some processors have adders to spare, and use them to halve the multiplications: for neighbouring words,
//   x0 w0 + x1 w1 = (x0 + w1)(x1 + w0) - x0 x1 - w0 w1,
// and a segment's correction is its own share of the last two terms. Integer sums are exact, so that changes no result.
namespace netc::cpu::simd {

inline constexpr Index kScaleWord = 0;
inline constexpr Index kCorrectionWord = 1;
inline constexpr Index kHeaderWords = 2;
inline constexpr Index kMostSegmentValues = 256;  // Longer ones are coarser, and their weights leave the first cache.

constexpr Index words_for(Index values) { return (values + 3) / 4 * 2; }

// Bounds on Euclidean lengths and on single weights, before rounding adds up to kRoundingLength.
inline constexpr Index kInputLength = 20400;
inline constexpr Index kWeightLength = 105000;
inline constexpr Index kLargestWeight = 12350;
inline constexpr Index kRoundingLength = 9;
static_assert(4 * kRoundingLength * kRoundingLength > kMostSegmentValues);
static_assert((kInputLength + kRoundingLength) * (kWeightLength + kRoundingLength) < Index{1} << 31,
              "by the Cauchy-Schwarz inequality, no sum overflows");
static_assert(kInputLength + kLargestWeight + 2 < Index{1} << 15, "an input and a weight can be added");

// Each row becomes a segment. If one of its values is not finite, the scale is NaN.
struct RowQuantization {
  Index rows = 0;
  Index values = 0;
  const float* input = nullptr;
  Index input_stride = 0;
  float* output = nullptr;
  Index output_stride = 0;
  bool corrects = false;  // Otherwise the correction is not written.
};

extern const Dispatched<void(const RowQuantization& job)> quantize_rows;

// The same down each column of a matrix, whose rows are `width` floats, as are those of the segments.
extern const Dispatched<void(const float* weights, Index rows, Index width, float* segments)> quantize_columns;

// Each row of the product is a segment, and so is each column of the weights. There are no taps.
struct Int16Depth {
  Index words = 0;
  Int16Unit unit = Int16Unit::kNone;
};

// For at most Target::strip_vectors vectors of columns.
extern const Dispatched<void(const DenseProduct& product, Int16Depth depth, const Sums& sums)> multiply_int16;

// Scales a row of floats by a power of two, so that all fit, and gives its inverse. Whole vectors are written.
extern const Dispatched<float(std::span<const float> row, std::uint16_t* halves)> scale_to_halves;

}  // namespace netc::cpu::simd
