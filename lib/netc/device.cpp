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

Precision parse_precision(std::string_view name) {
  if (name == "fp32") return Precision::kFp32;
  if (name == "fp16") return Precision::kFp16;
  fail(ErrorKind::kUsage, "there is no precision '{}'; the precisions are fp32 and fp16", name);
}

int most_threads() { return kMostThreads; }

std::shared_ptr<Backend> open_device(const DeviceOptions& options) {
  if (options.precision != Precision::kFp32) fail(ErrorKind::kDevice, "--precision=fp16 needs an OpenCL device");
  return options.device == Device::kReference ? make_reference_backend() : make_cpu_backend(options);
}

}  // namespace netc
