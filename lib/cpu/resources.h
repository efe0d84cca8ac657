#pragma once

#include "cpu/machine.h"
#include "cpu/thread_pool.h"
#include "planning/weight_cache.h"
#include "runtime/device_options.h"

namespace netc::cpu {

// What the plans of one back end share.
struct Resources {
  Resources(const Machine& fitted_to, const DeviceOptions& chosen)
      : machine(fitted_to), options(chosen), pool(chosen.threads) {}

  Machine machine;
  DeviceOptions options;
  ThreadPool pool;
  WeightCache<> weights;
};

}  // namespace netc::cpu
