#pragma once

#include "cpu/kernels/convolution.h"
#include "cpu/planning/planner.h"

namespace netc::cpu {

// The views are N x C x H x W. The output and the residual have their channels last; x may lie in any way.
struct ConvolutionViews {
  View x;
  View output;
  std::optional<View> residual;
};

// Chooses the quickest algorithm and emits it, after whatever it needs done to its input. The choice depends on the
// shapes and the processor, never on the number of threads. Fills in the layouts of `conv`.
void emit_convolution(Planner& planner, Convolution conv, const ConvolutionViews& views, Index multiply_adds);

// Such a convolution takes no residual.
inline bool is_depthwise(Index groups, Index inputs, Index outputs) {
  return groups > 1 && groups == inputs && groups == outputs;
}

}  // namespace netc::cpu
