#pragma once

#include <vector>

#include "planning/convolution.h"
#include "planning/weight_cache.h"

// A transposed convolution is described as an ordinary one is, but its weights are inputs x outputs per group x taps.
namespace netc {

inline constexpr Index kMostPhases = 4096;

// The outputs first, first + stride, ... of a transposed convolution are an ordinary one's, with some of the taps.
struct StridePhase {
  WindowAxis reach;
  Index outputs = 0;
  std::vector<Index> taps;  // For each of the ordinary convolution's, the transposed one's, or -1.
};

// Along an axis with `size` outputs.
StridePhase phase_of(const WindowAxis& transposed, Index size, Index first);

// Leaves the layouts as they are.
Convolution phase_convolution(Convolution transposed, const StridePhase& down, const StridePhase& across,
                              WeightCache<>& cache);

}  // namespace netc
