#pragma once

#include <vector>

#include "netc/optimize.h"
#include "optimize/output_change.h"
#include "optimize/samples.h"
#include "optimize/shrink.h"

namespace netc {

ModelCost cost_of(const Model& model);

struct Optimized {
  Model model;
  ShrinkReport report;
  std::vector<OutputChange> outputs;  // On the samples.
};

// Shrinks a fused model, and runs both forms on the CPU.
Optimized optimize(const Model& original, const ShrinkOptions& options, const Samples& samples);

}  // namespace netc
