#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "cpu/planning/program.h"
#include "cpu/resources.h"
#include "runtime/backend.h"

namespace netc::cpu {

// Keeps one for each convolution in the user's cache.
void store_algorithms(const Graph& graph, const Machine& machine, std::span<const Algorithm> algorithms);

// What a device that tunes has chosen, by the key in the user's cache.
struct Tuning {
  std::mutex mutex;
  std::map<std::string, std::vector<Algorithm>> choices;
};

// With the algorithms that an earlier tuning chose for this graph and machine, or else the estimated best. With
// `tuning`, the plan's first run tries them all on its inputs, and stores the quickest.
std::unique_ptr<Plan> plan_with_best_algorithms(Graph graph, Resources& resources, Tuning* tuning);

}  // namespace netc::cpu
