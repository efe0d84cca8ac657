#pragma once

#include "cpu/machine.h"
#include "executor/team.h"
#include "planning/weight_cache.h"

namespace netc::cpu {

// What a plan is made with.
struct Resources {
  Machine machine;
  Index threads = 1;  // That will run it.
  Team team;          // That packs the weights.
  WeightCache<> weights;
};

}  // namespace netc::cpu
