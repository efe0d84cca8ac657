#pragma once

#include <vector>

#include "runtime/device_options.h"

namespace netc {

struct Bandwidth {
  double bytes = 0;  // That one pass reads and writes.
  double gbps = 0;
};

// The best that a device was seen to do.
struct Peaks {
  double gflops = 0;
  // By rising size and falling speed, since what fits in a cache moves faster. The last is that of the memory.
  std::vector<Bandwidth> bandwidths;

  // For a pass that moves so many bytes.
  double gbps(double bytes) const;
};

// Runs a dense matrix product and passes over ever more memory on the device's own kernels.
Peaks measure_peaks(DeviceOptions device);

}  // namespace netc
