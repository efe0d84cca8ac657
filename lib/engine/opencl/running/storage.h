#pragma once

#include <vector>

#include "opencl/planning/launch.h"

namespace netc::opencl {

// Where one buffer's values are kept on the device.
struct Home {
  static constexpr Index kNowhere = -1;

  Index slot = kNowhere;  // For those of the arena. Inputs and constants have memory of their own.
  bool is_on_device = false;
  bool is_half = false;
};

// Each slot becomes one buffer of the device, which buffers whose lives do not overlap take in turn. One arena for all
// could be larger than a device allows.
struct StoragePlan {
  std::vector<Home> homes;  // By buffer.
  std::vector<Index> slot_floats;
};

StoragePlan plan_storage(const Memory& memory, std::span<const Call> calls, bool stores_halves);

// Once for each operand.
std::vector<BufferId> buffers_of(const Call& call);

}  // namespace netc::opencl
