#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "netc/options.h"
#include "opencl/traits.h"
#include "runtime/backend.h"

namespace netc {

struct OpenClDevice {
  bool is_gpu = false;
  std::string description;
};

// GPUs come first, so a GPU has the same number among them as among all. Empty if there is no driver.
std::vector<OpenClDevice> opencl_devices();

// For the device with options.number in that list. `adjust` may lower its limits, or ask for the other form of kernels.
std::shared_ptr<Backend> make_opencl_backend(const SessionOptions& options,
                                             const std::function<void(opencl::Traits&)>& adjust = nullptr);

}  // namespace netc
