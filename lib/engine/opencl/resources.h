#pragma once

#include <memory>
#include <string>

#include "netc/options.h"
#include "opencl/traits.h"
#include "planning/weight_cache.h"

// The device as planning sees it, without Khronos's headers, which are slow to compile.
namespace netc::opencl {

class Context;
struct Allocation;

using DeviceBuffer = std::shared_ptr<const Allocation>;

// Gives the tensor's bytes to the device, to be read only.
DeviceBuffer upload(Context& context, const Tensor& tensor);

// What the plans of one back end share.
struct Resources {
  Context& context;
  Traits traits;
  SessionOptions options;
  std::string identity;  // Of the device and its driver.
  WeightCache<> weights;
  WeightCache<DeviceBuffer> packed;

  bool stores_halves() const { return options.precision == Precision::kFp16; }
};

}  // namespace netc::opencl
