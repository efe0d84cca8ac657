#pragma once

#include "cpu/simd/activation.h"
#include "cpu/simd/target.h"
#include "planning/winograd.h"

// The transforms of Winograd's algorithm.
namespace netc::cpu::simd {

// The part of a patch that lies inside the image: the rows from top to bottom, and the columns from left to right.
template <class Float>
struct Patch {
  Float* data = nullptr;
  Index row_stride = 0;
  Index pixel_stride = 0;
  Index top = 0;
  Index bottom = 0;
  Index left = 0;
  Index right = 0;

  Float* at(Index y, Index x) const { return data + (y - top) * row_stride + (x - left) * pixel_stride; }
};

// Along one axis, a patch at the edge needs only as many planes as the inputs that its outputs read. Its other inputs
// are free, and are set by the recurrence whose roots are those planes' points, which makes the other planes zero.
struct Shortening {
  int planes = 0;                     // The span, if none is left out.
  const float* recurrence = nullptr;  // The factors of the last `planes` inputs, after zeros that fill up the span.
};

struct WinogradInput {
  int span = 0;
  Index channels = 0;
  Patch<const float> patch;
  Shortening down;
  Shortening across;
  float* planes = nullptr;  // Column after column, each with the channels as whole vectors.
  Index plane_stride = 0;
  Index ahead = 0;  // If not 0, the distance to a patch that is worth fetching meanwhile.
};

// Gives the patch's energy: the sum of its squares.
extern const Dispatched<float(const WinogradInput& job)> transform_input;

// Whether one of the patch's aligned blocks of 2x2 pixels, or the part of it that is inside, has less than this energy.
extern const Dispatched<bool(const Patch<const float>& patch, Index channels, float energy)> has_quiet_block;

struct WinogradOutput {
  int span = 0;
  int side = 0;  // Of the outputs of one patch.
  Index channels = 0;
  const float* planes = nullptr;
  Index plane_stride = 0;
  int planes_down = 0;  // The others are zero, and are not read.
  int planes_across = 0;
  const float* bias = nullptr;  // Whole vectors are read.
  Activation activation;
  Patch<float> output;          // With top and left 0.
  Patch<const float> residual;  // Likewise, or without data.
};

extern const Dispatched<void(const WinogradOutput& job)> transform_output;

// The same down the columns only, for a 3x3 kernel on few channels. That saves half of the products, and the sums are
// transformed back while still in registers.
inline constexpr int kColumnSpan = 6;
inline constexpr int kColumnSide = 4;
inline constexpr Index kLeastColumnPixels = 4;

inline constexpr Index kMostColumnInputs = 16;

// Rows `top` to `bottom` of the patch are inside. Transforms `floats` adjoining values of each of its `right` pixels
// into kColumnSpan lines, whose pixels are kMostColumnInputs apart. Gives the largest energy of any one value's column,
// or NaN.
extern const Dispatched<float(const Patch<const float>& patch, Index floats, float* lines, Index line_stride)>
    transform_columns;

// For each pixel, the energy of its columns less kOutlierRatio times that of the quietest aligned pair in each.
// One of the two strides is 1.
extern const Dispatched<void(const Patch<const float>& patch, Index channels, Index channel_stride, float* excesses)>
    column_excesses;

// Up to kColumnSide rows of one vector of channels.
struct ColumnProduct {
  Index inputs = 0;
  const float* lines = nullptr;  // With their padding.
  bool planar = false;           // Each input then has lines of its own, whose pixels adjoin.
  Index line_stride = 0;
  const float* weights = nullptr;  // For each line, tap and input channel.
  Index channels = 0;
  const float* bias = nullptr;
  Activation activation;
  Patch<float> output;  // With top and left 0, and at least kLeastColumnPixels wide.
};

extern const Dispatched<void(const ColumnProduct& product)> multiply_columns;

// Gives `count` floats, a whole number of vectors, of each of the span x span planes from as many of each tap.
struct WinogradWeights {
  int span = 0;
  int kernel = 0;
  const float* matrix = nullptr;  // span x kernel
  Index count = 0;
  const float* taps = nullptr;
  Index tap_stride = 0;
  float* planes = nullptr;
  Index plane_stride = 0;
};

extern const Dispatched<void(const WinogradWeights& job)> transform_weights;

}  // namespace netc::cpu::simd
