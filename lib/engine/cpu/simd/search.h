#pragma once

#include "cpu/simd/plane.h"
#include "cpu/simd/window.h"
#include "reference/selection.h"

// Finding the largest values, and where they are.
namespace netc::cpu::simd {

extern const Dispatched<reference::Scans()> box_scans;

// The k largest values of each column, falling, and their rows. Ties go to the later row unless `lower_first`, and NaN
// ranks as infinity. Column strides are 1.
extern const Dispatched<void(Source input, Extent extent, Index k, bool lower_first, Destination values,
                             Destination rows)>
    rank_each_column;

// Where the taps of a run of windows lie in their plane.
struct TapPositions {
  Index first = 0;  // Of the first pixel's first tap.
  Index step = 0;   // To the next pixel's.
  Index row_stride = 0;
};

// As reduce_windows for a maximum. Also writes the position of the first tap that has it, `mask_offset` after it.
extern const Dispatched<void(const WindowRun& run, const TapPositions& positions, Index mask_offset)> locate_maxima;

}  // namespace netc::cpu::simd
