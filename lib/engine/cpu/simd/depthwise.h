#pragma once

#include "cpu/simd/window.h"

namespace netc::cpu::simd {

// One row of a depthwise convolution. Each input is loaded once for all the taps across that meet it.
struct DepthwiseRow {
  WindowRun run;  // Of all the row's pixels. Its input is column 0 of the first tap row, and its step one column.
  Index stride = 1;
  Index first_column = 0;  // Of the first window. It is negative in the padding.
  Index input_width = 0;
};

// Without dilation.
constexpr bool suits_depthwise_row(Index taps, Index stride) {
  return (taps == 3 || taps == 5 || taps == 7) && stride <= 2;
}

extern const Dispatched<void(const DepthwiseRow& row)> convolve_depthwise_row;

}  // namespace netc::cpu::simd
