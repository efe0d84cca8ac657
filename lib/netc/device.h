#pragma once

#include <memory>
#include <string_view>

#include "runtime/backend.h"

namespace netc {

enum class Device {
  kCpu,
  kReference,  // The plain, slow code that all other code is tested against.
};

// Takes "cpu" or "reference". Throws for a device that this build lacks, such as "gpu:1", and never picks another.
Device parse_device(std::string_view name);

// Takes "fp32". Throws for any other.
void check_precision(std::string_view name);

// The most that a device takes.
int most_threads();

// 0 threads stands for the physical cores that the process may use.
std::shared_ptr<Backend> open_device(Device device, int threads);

}  // namespace netc
