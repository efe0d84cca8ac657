#pragma once

#include <vector>

#include "opencl/planning/launch.h"

namespace netc::opencl {

// The device's seconds for the launches. Before every run, so many bytes pass through the device's cache.
double time_launches(Resources& resources, const Memory& memory, const std::vector<Call>& calls, Index bytes_to_evict);

}  // namespace netc::opencl
