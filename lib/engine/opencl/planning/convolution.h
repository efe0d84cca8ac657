#pragma once

#include <functional>

#include "opencl/planning/methods.h"
#include "opencl/planning/planner.h"
#include "opencl/planning/weights.h"

namespace netc::opencl {

// A convolution with its operands, whose layouts `conv` has too.
struct Job {
  Convolution conv;
  Operand x;
  Operand y;
  std::optional<Operand> residual;
  Index multiply_adds = 0;
  Storage storage = Storage::kHalf;
};

// The one that --tune found for such a job, or else the quickest by estimate.
Method choose_method(Planner& planner, const Job& job);

void emit_method(Planner& planner, const Job& job, const Method& method);
void emit_winograd(Planner& planner, const Job& job, const Method& method);

// What those share.

struct PackedWeights {
  Packing packing;
  DeviceBuffer buffer;
  bool are_halves = false;
};

// `form` tells this way of packing from others.
PackedWeights packed_once(Planner& planner, const Convolution& conv, const Packing& packing, std::string_view form,
                          bool as_halves, const std::function<Tensor()>& pack);

Packing packing_for(const Convolution& conv, const Tile& tile);

// Adds a kernel's PRODUCT_PARAMETERS.
void add_product(Launch& launch, const Job& job, const PackedWeights& weights, Index split_depth);

// Adds a kernel's SINK_PARAMETERS.
void add_sink(Planner& planner, Launch& launch, const Job& job);

// As a matrix product that reads each window in place.
void emit_direct(Planner& planner, const Job& job, const Method& method, const PackedWeights& weights,
                 const std::string& name);

}  // namespace netc::opencl
