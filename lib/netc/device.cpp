#include "netc/device.h"

#include "cpu/backend.h"
#include "runtime/reference_backend.h"

namespace netc {

Device parse_device(std::string_view name) {
  if (name == "cpu") return Device::kCpu;
  if (name == "reference") return Device::kReference;
  const std::string_view family = name.substr(0, name.find(':'));
  if (family == "gpu" || family == "opencl") {
    fail(ErrorKind::kDevice, "--device={} needs OpenCL, which this version lacks; its devices are cpu and reference",
         name);
  }
  fail(ErrorKind::kUsage, "there is no device '{}'; the devices are cpu and reference", name);
}

void check_precision(std::string_view name) {
  if (name == "fp32") return;
  fail(name == "fp16" ? ErrorKind::kDevice : ErrorKind::kUsage,
       "--precision={} is not available: this version computes in fp32 only", name);
}

int most_threads() { return kMostThreads; }

std::shared_ptr<Backend> open_device(Device device, int threads) {
  return device == Device::kReference ? make_reference_backend() : make_cpu_backend(threads);
}

}  // namespace netc
