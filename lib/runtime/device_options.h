#pragma once

#include <limits>

#include "base/shape.h"

namespace netc {

enum class Device {
  kCpu,
  kReference,  // The plain, slow code that all other code is tested against.
  kOpenCl,
  kGpu,  // An OpenCL device that is a GPU.
};

enum class Precision {
  kFp32,
  kFp16,  // Stores in half, and sums in fp32.
};

// Where and how a net runs.
struct DeviceOptions {
  Device device = Device::kCpu;
  int number = 0;   // Among the OpenCL devices.
  int threads = 0;  // 0 for the physical cores that the process may use.
  Precision precision = Precision::kFp32;
  bool tune = false;  // Times each layer's algorithms at each new size, and keeps the choices in the user's cache.
  Index workspace_limit = std::numeric_limits<Index>::max();  // Bytes of scratch memory that one layer may use.
};

}  // namespace netc
