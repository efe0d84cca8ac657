#pragma once

#include <vector>

#include "cpu/kernels/convolution.h"
#include "cpu/planning/planner.h"

namespace netc::cpu {

// The algorithms that suit a convolution, the quickest by estimate first. That depends on the shapes and the
// processor, never on the number of threads.
std::vector<Algorithm> rank_algorithms(const Convolution& conv, const Machine& machine, double weight_bytes_per_cycle);

// Emits one of those, after whatever it needs done to its input. Gives where the output lies.
View emit_convolution(Planner& planner, Convolution conv, Algorithm algorithm, const ConvolutionViews& views,
                      Index multiply_adds);

}  // namespace netc::cpu
