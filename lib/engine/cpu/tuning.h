#pragma once

#include <memory>

#include "cpu/planning/program.h"
#include "cpu/resources.h"
#include "runtime/backend.h"

namespace netc::cpu {

// Keeps one for each convolution in the user's cache.
void store_algorithms(const Graph& graph, const Machine& machine, std::span<const Algorithm> algorithms);

// With the algorithms that an earlier tuning chose for this graph and machine, or else the estimated best.
Program lower_as_stored(const Graph& graph, Resources& resources);

// A plan of that or, if the resources tune, one whose first run tries them all on its inputs, and stores the quickest.
std::unique_ptr<Plan> plan_with_best_algorithms(Graph graph, Resources& resources);

}  // namespace netc::cpu
