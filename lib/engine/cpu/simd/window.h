#pragma once

#include "cpu/simd/activation.h"
#include "cpu/simd/target.h"

// Sliding windows that keep the channels apart: depthwise convolution and pooling.
namespace netc::cpu::simd {

// kMean is an average whose divisor is the number of taps. A second pass makes it exact for equal values.
enum class WindowMethod { kMax, kAverage, kMean, kWeighted };

// A run of output pixels in one row, whose windows all have the same taps inside the image.
struct WindowRun {
  WindowMethod method = WindowMethod::kMax;
  Index pixels = 0;
  Index channels = 0;
  const float* input = nullptr;  // The first pixel's first tap.
  Index input_step = 0;          // To the next pixel's.
  Index tap_rows = 0;
  Index tap_columns = 0;
  Index tap_row_stride = 0;
  Index tap_column_stride = 0;
  float* output = nullptr;
  Index output_step = 0;

  float divisor = 1;               // For kAverage and kMean.
  const float* weights = nullptr;  // For kWeighted, as are the rest. Each tap has the channels as whole vectors.
  Index weight_row_stride = 0;
  Index weight_column_stride = 0;
  const float* bias = nullptr;
  Activation activation;
};

extern const Dispatched<void(const WindowRun& run)> reduce_windows;

// Rows of 3x3 windows without dilation. Each input is read once, and slides through registers.
struct SlidingRows {
  Index channels = 0;
  Index stride = 1;  // On both axes: 1 or 2.
  const float* input = nullptr;
  Index input_height = 0;
  Index input_width = 0;
  Index input_row_stride = 0;
  Index input_step = 0;
  Index first_row = 0;  // Of the first window, as is the next; 0, or negative in the padding.
  Index first_column = 0;
  float* output = nullptr;
  Index output_height = 0;
  Index output_width = 0;
  Index output_row_stride = 0;
  Index output_step = 0;
  const float* weights = nullptr;  // For a convolution, as are the rest. Each tap has the channels as whole vectors.
  Index weight_stride = 0;
  const float* bias = nullptr;
  Activation activation;
};

extern const Dispatched<void(const SlidingRows& rows)> convolve_rows;
extern const Dispatched<void(const SlidingRows& rows)> max_pool_rows;

}  // namespace netc::cpu::simd
