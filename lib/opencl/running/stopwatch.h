#pragma once

#include <vector>

#include "opencl/planning/launch.h"

namespace netc::opencl {

// The device's seconds for each list of launches. Before every run, so many bytes pass through the device's cache.
std::vector<double> time_launches(Resources& resources, const Memory& memory, std::span<const std::vector<Call>> trials,
                                  Index bytes_to_evict);

}  // namespace netc::opencl
