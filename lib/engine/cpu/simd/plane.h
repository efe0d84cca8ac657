#pragma once

#include <cmath>
#include <span>

#include "graph/step.h"

// Work on two-dimensional arrays that needs no weights.
namespace netc::cpu::simd {

template <class Float>
struct Plane {
  Float* data = nullptr;
  Index row_stride = 0;
  Index column_stride = 1;

  Float* row(Index index) const { return data + index * row_stride; }
  operator Plane<const Float>() const { return {data, row_stride, column_stride}; }  // NOLINT(*-explicit-*)
};

using Source = Plane<const float>;
using Destination = Plane<float>;

struct Extent {
  Index rows = 0;
  Index columns = 0;
};

// With any strides; fastest where each side has a stride of 1.
void copy_plane(Source from, Destination to, Extent extent);

// In the rest, column strides are 1, and the output may be the input.

// Takes each row as `groups` runs, from 2 to 4 and each at least 4 long, and interleaves them. Never in place.
void interleave_each_row(Index groups, Source input, Destination output, Extent extent);

// The operand's column stride may also be 0.
void apply_step(const Step& step, Source input, Source operand, Destination output, Extent extent);

// max(lower, input * scale + shift), with a scale and a shift for each column.
void scale_and_shift(Source input, const float* scale, const float* shift, float lower, Destination output,
                     Extent extent);

// (1 - share) * first + share * second.
void blend(Source first, Source second, float share, Destination output, Extent extent);

// An output position lies `share` of the way from input `low` to input `high`.
struct Sample {
  Index low;
  Index high;
  float share;
};

// One row for each sample. Never in place.
void resample(Source input, std::span<const Sample> samples, Destination output, Index columns);

// The output has one column.
void sum_each_row(Source input, bool takes_mean, Destination output, Extent extent);

// False also if their sum overflows.
inline bool are_finite(const float* values, Index count) {
  float sum = 0;
  sum_each_row({values}, false, {&sum}, {1, count});
  return std::isfinite(sum);
}

void softmax_each_row(Source input, Destination output, Extent extent);
void softmax_each_column(Source input, Destination output, Extent extent);

// x * (k + factor * sum of the squares of `size` columns)^-beta
struct ResponseNorm {
  Index size = 1;
  float factor = 1;
  float beta = 1;
  float k = 1;
};

// Scratch holds rows x (columns + size) floats.
void normalize_each_row(const ResponseNorm& norm, Source input, Destination output, Extent extent, float* scratch);
// The gradient of that one's input. It takes twice the scratch, and never works in place.
void normalize_gradient(const ResponseNorm& norm, Source gradient, Source input, Destination output, Extent extent,
                        float* scratch);

}  // namespace netc::cpu::simd
