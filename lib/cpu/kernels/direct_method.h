#pragma once

#include "cpu/kernels/convolution.h"

namespace netc::cpu {

// Which products a direct convolution uses, and how its weights are cut for them.
struct DirectMethod {
  bool skips = false;        // Zeros.
  Index segment_inputs = 0;  // That one mask covers.
  Index panel_vectors = 0;   // At most.
  Index paired_vectors = 0;  // In a row of paired weights, or 0 for plain ones.
  double time_share = 1;     // Expected, of the plain dense product's.
};

DirectMethod choose_direct_method(const Convolution& conv, const Machine& machine);

}  // namespace netc::cpu
