#pragma once

#include <cmath>
#include <span>

#include "cpu/simd/target.h"
#include "graph/step.h"
#include "reference/samples.h"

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
extern const Dispatched<void(Source from, Destination to, Extent extent)> copy_plane;

// Gives each value `times` times in a row. Column strides are 1, and the extent is the output's.
extern const Dispatched<void(Index times, Source input, Destination output, Extent extent)> repeat_each_column;

// In the rest, column strides are 1, and the output may be the input.

// Takes each row as `groups` runs, from 2 to 4 and each at least 4 long, and interleaves them. Never in place.
extern const Dispatched<void(Index groups, Source input, Destination output, Extent extent)> interleave_each_row;

// The operand's column stride may also be 0.
extern const Dispatched<void(const Step& step, Source input, Source operand, Destination output, Extent extent)>
    apply_step;

// The sigmoid, erf, and the activations that multiply x by such a function.
constexpr bool is_gate(Function function) {
  using enum Function;
  return function == kSigmoid || function == kSwish || function == kHardSwish || function == kErf ||
         function == kGelu || function == kMish;
}

// One of those, and in the same pass a linear step.
extern const Dispatched<void(const Step& step, const Step& then, Source input, Destination output, Extent extent)>
    apply_gate;

// max(lower, input * scale + shift), with a scale and a shift for each column.
extern const Dispatched<void(Source input, const float* scale, const float* shift, float lower, Destination output,
                             Extent extent)>
    scale_and_shift;

// (1 - share) * first + share * second.
extern const Dispatched<void(Source first, Source second, float share, Destination output, Extent extent)> blend;

using reference::Sample;

// One row for each sample. Never in place.
extern const Dispatched<void(Source input, std::span<const Sample> samples, Destination output, Index columns)>
    resample;

// The output has one column.
extern const Dispatched<void(Source input, bool takes_mean, Destination output, Extent extent)> sum_each_row;

// False also if their sum overflows.
inline bool are_finite(const float* values, Index count) {
  float sum = 0;
  sum_each_row({values}, false, {&sum}, {1, count});
  return std::isfinite(sum);
}

extern const Dispatched<void(Source input, Destination output, Extent extent)> softmax_each_row;
extern const Dispatched<void(Source input, Destination output, Extent extent)> softmax_each_column;

// x * (k + factor * sum of the squares of `size` columns)^-beta
struct ResponseNorm {
  Index size = 1;
  float factor = 1;
  float beta = 1;
  float k = 1;
};

// Scratch holds rows x (columns + size) floats.
extern const Dispatched<void(const ResponseNorm& norm, Source input, Destination output, Extent extent, float* scratch)>
    normalize_each_row;
// The gradient of that one's input. It takes twice the scratch, and never works in place.
extern const Dispatched<void(const ResponseNorm& norm, Source gradient, Source input, Destination output, Extent extent,
                             float* scratch)>
    normalize_gradient;

}  // namespace netc::cpu::simd
