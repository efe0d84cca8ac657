#pragma once

#include <memory>

#include "cpu/planning/algorithm.h"
#include "cpu/resources.h"
#include "runtime/backend.h"

namespace netc::cpu {

// Keeps one for each convolution in the user's cache.
void store_algorithms(const Graph& graph, const Machine& machine, std::span<const Algorithm> algorithms);

// A plan with the algorithms that an earlier tuning chose for this graph and machine, or else the estimated best.
// If the options ask for tuning, its first run tries them all on that run's inputs, and stores the quickest.
std::unique_ptr<Plan> plan_with_best_algorithms(Graph graph, Resources& resources);

}  // namespace netc::cpu
