#pragma once

#include <algorithm>
#include <limits>
#include <optional>

#include "base/memory.h"
#include "cpu/planning/algorithm.h"
#include "cpu/simd/target.h"
#include "planning/layout.h"
#include "planning/overlap.h"

namespace netc::cpu {

// What plans are fitted to. Costs are in cycles of a core that does two vector multiply-adds in each.
struct Machine : simd::Target {
  Index l1_bytes = 0;
  Index l2_bytes = 0;
  double hand_over_cycles = 3000;                    // To start other threads on a job, and to see them finish.
  int processors = std::numeric_limits<int>::max();  // That the process may run on.
  Index workspace_bytes = std::numeric_limits<Index>::max();  // That a thread may use for one convolution.
  bool is_fast = false;  // Whether layers may take 16 bits, which needs an Int16Unit.
  // These two are for timing a layer alone.
  bool splits_batches = true;
  std::optional<bool> wants_winograd;         // If set, a convolution takes such an algorithm, or another, at any cost.
  std::optional<Algorithm> wanted_algorithm;  // For tests: a convolution that it suits takes it, at any cost.

  static constexpr double kL2BytesPerCycle = 48;
  static constexpr double kL3BytesPerCycle = 22;
  static constexpr double kMemoryBytesPerCycle = 8.5;
  static constexpr double kCoreToCoreBytesPerCycle = 3;

  // Otherwise, a loop over pixels for one vector of channels fetches each line several times.
  bool fills_cache_lines() const { return lanes >= kAlignmentFloats; }
  // Whether a blob is so large that it pays to fetch it ahead of its turn.
  bool streams(const Layout& blob) const { return blob.bytes() > 2 * l2_bytes; }
  Index vectors(Index floats) const { return ceil_div(floats, lanes); }
  Index whole_vectors(Index floats) const { return round_up(floats, lanes); }
};

Machine current_machine();

}  // namespace netc::cpu
