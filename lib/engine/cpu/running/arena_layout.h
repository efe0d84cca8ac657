#pragma once

#include <span>

#include "cpu/planning/program.h"
#include "runtime/memory_plan.h"

namespace netc::cpu {

// Offsets by buffer, in floats, for those that live in the arena from one of the runs of calls to another.
MemoryPlan plan_arena(const Program& program, std::span<const Range> runs, Index tasks);

}  // namespace netc::cpu
