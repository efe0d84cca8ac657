#pragma once

#include "cpu/kernels/convolution.h"

namespace netc::cpu {

// Which products a direct convolution uses, and how its weights are cut for them.
struct DirectMethod {
  bool may_skip = false;     // Zeros, in the tiles that have enough.
  Index block_inputs = 0;    // That one mask covers.
  Index panel_vectors = 0;   // At most.
  Index paired_vectors = 0;  // In a row of paired weights, or 0 for plain ones.
  double time_share = 1;     // Expected, of the plain dense product's.
};

DirectMethod choose_direct_method(const Convolution& conv, const Machine& machine);

// The time with zeros skipped over the time without, where `share` of a block's inputs remain.
double skipping_ratio(Index block_inputs, Index vectors, double share);

}  // namespace netc::cpu
