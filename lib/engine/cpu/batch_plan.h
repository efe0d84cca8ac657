#pragma once

#include <memory>

#include "cpu/planning/batch_split.h"
#include "cpu/resources.h"
#include "runtime/backend.h"

namespace netc::cpu {

// Runs the front on each group of items, and then the back. Given enough groups, each thread takes its own.
std::unique_ptr<Plan> make_batch_plan(BatchSplit split, Resources& resources);

}  // namespace netc::cpu
