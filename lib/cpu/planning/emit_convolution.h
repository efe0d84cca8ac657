#pragma once

#include "cpu/kernels/convolution.h"
#include "cpu/planning/planner.h"

namespace netc::cpu {

// Chooses the quickest algorithm and emits it, after whatever it needs done to its input. The choice depends on the
// shapes and the processor, never on the number of threads. Fills in the layouts of `conv`.
void emit_convolution(Planner& planner, Convolution conv, const ConvolutionViews& views, Index multiply_adds);

}  // namespace netc::cpu
