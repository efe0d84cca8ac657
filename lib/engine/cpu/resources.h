#pragma once

#include <list>
#include <map>
#include <string>

#include "cpu/machine.h"
#include "cpu/planning/algorithm.h"
#include "cpu/thread_pool.h"
#include "planning/weight_cache.h"

namespace netc::cpu {

// What the plans of one back end share.
struct Resources {
  Resources(const Machine& fitted_to, Index threads, bool tuning = false)
      : machine(fitted_to), tunes(tuning), pool(threads) {}

  Machine machine;
  bool tunes;
  ThreadPool pool;
  WeightCache<> weights;
  std::map<std::string, std::vector<Algorithm>> tuned;  // By the key that they have in the user's cache.
  std::map<Index, std::list<Resources>> lanes;  // By their number. They divide the threads, and share the weights.
};

}  // namespace netc::cpu
