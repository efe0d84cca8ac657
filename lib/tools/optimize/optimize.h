#pragma once

#include <vector>

#include "netc/model.h"
#include "optimize/output_change.h"
#include "optimize/samples.h"
#include "optimize/shrink.h"

namespace netc {

struct ModelCost {
  Index weight_bytes = 0;
  Index multiply_adds = 0;  // At the declared input size. A sparse matrix counts its nonzeros.
};

ModelCost cost_of(const Model& model);

struct Optimized {
  Model model;
  ShrinkReport report;
  std::vector<OutputChange> outputs;  // On the samples.
};

// Shrinks a fused model, and runs both forms on the CPU.
Optimized optimize(const Model& original, const ShrinkOptions& options, const Samples& samples);

}  // namespace netc
