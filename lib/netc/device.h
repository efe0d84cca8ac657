#pragma once

#include <memory>
#include <string_view>

#include "runtime/backend.h"
#include "runtime/device_options.h"

namespace netc {

// Takes "cpu" or "reference". Throws for a device that this build lacks, such as "gpu:1", and never picks another.
Device parse_device(std::string_view name);

// Takes "fp32" or "fp16".
Precision parse_precision(std::string_view name);

// The most that a device takes.
int most_threads();

// Throws if the device cannot work so.
std::shared_ptr<Backend> open_device(const DeviceOptions& options);

}  // namespace netc
