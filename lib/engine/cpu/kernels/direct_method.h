#pragma once

#include "cpu/kernels/convolution.h"

namespace netc::cpu {

inline constexpr Index kMostBlockPixels = 256;  // That meet one block of weights.

// Which products a direct convolution uses, and how its weights are cut for them.
struct DirectMethod {
  bool skips = false;          // Zeros.
  Index segment_inputs = 0;    // That one mask covers.
  bool paired = false;         // Two inputs share each vector.
  Index panel_vectors = 0;     // At most.
  bool sums_in_stages = true;  // Which keeps the weights in the cache, but takes scratch memory.
  double time_share = 1;       // Expected, of the plain dense product's.
};

DirectMethod choose_direct_method(const Convolution& conv, bool may_skip, const Machine& machine);

}  // namespace netc::cpu
