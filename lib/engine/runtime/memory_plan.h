#pragma once

#include <span>
#include <vector>

#include "base/shape.h"

namespace netc {

// A block is in use from step `first` to step `last`, both included.
struct Lifetime {
  Index size = 0;
  Index first = 0;
  Index last = 0;
};

struct MemoryPlan {
  std::vector<Index> offsets;  // By block. Each is a sum of blocks' sizes, and so as aligned as they are.
  Index size = 0;
};

// Places the blocks in one arena, so that none overlaps another that is in use at the same step.
MemoryPlan plan_memory(std::span<const Lifetime> blocks);

// The same, but memory passes only between blocks of one size. That takes more of it.
MemoryPlan plan_memory_by_size(std::span<const Lifetime> blocks);

}  // namespace netc
