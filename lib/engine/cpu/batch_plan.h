#pragma once

#include <memory>

#include "cpu/planning/batch_split.h"
#include "cpu/tuning.h"

namespace netc::cpu {

// Runs the front on each group of items, and then the back. Given enough groups, each thread takes its own.
std::unique_ptr<Plan> make_batch_plan(BatchSplit split, Resources& resources, Tuning* tuning);

}  // namespace netc::cpu
