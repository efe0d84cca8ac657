#include "api/device.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "cpu/backend.h"
#include "opencl/backend.h"
#include "runtime/reference_backend.h"

namespace netc {
namespace {

// A driver's threads do not survive a fork, and it would wait for them for ever.
std::vector<OpenClDevice> own_opencl_devices() {
  static const pid_t loader = getpid();
  if (loader != getpid()) {
    fail(ErrorKind::kDevice,
         "OpenCL cannot work in a process that was forked after it was first used; fork earlier, start the process "
         "afresh, or use the CPU");
  }
  return opencl_devices();
}

void require_opencl_device(const SessionOptions& options) {
  const std::vector<OpenClDevice> devices = own_opencl_devices();
  const bool wants_gpu = options.device == Device::kGpu;
  if (options.number < (wants_gpu ? std::ranges::count_if(devices, &OpenClDevice::is_gpu) : std::ssize(devices)))
    return;
  const std::string family = wants_gpu ? "gpu" : "opencl";
  std::string listed = "cpu, reference";
  for (std::size_t i = 0; i < devices.size(); ++i) listed += fmt::format(", opencl:{} = {}", i, devices[i].description);
  fail(ErrorKind::kDevice,
       "{} names no {} that OpenCL finds here. The devices are {}. Those older than OpenCL 1.2 are left "
       "out. Drivers are found through the .icd files "
       "in /etc/OpenCL/vendors, or in the folder that OCL_ICD_VENDORS names; in an NVIDIA container, try "
       "OCL_ICD_VENDORS=libnvidia-opencl.so.1",
       OptionUse{Option::kDevice, options.number > 0 ? fmt::format("{}:{}", family, options.number) : family},
       wants_gpu ? "GPU" : "device", listed);
}

std::shared_ptr<Backend> open_backend(SessionOptions options, cpu::Machine machine, const char* opencl_method) {
  if (!options.winograd) {
    machine.wants_winograd = false;
    opencl_method = "direct";
  }
  options.precision = precision_on_device(options);
  if (options.device == Device::kGpu || options.device == Device::kOpenCl) {
    require_opencl_device(options);
    return make_opencl_backend(options, [=](opencl::Traits& traits) { traits.preferred_method = opencl_method; });
  }
  if (options.precision == Precision::kFp16) {
    fail(ErrorKind::kDevice, "{} needs an OpenCL device; for the CPU's 16-bit arithmetic, use {}",
         OptionUse{Option::kPrecision, "fp16"}, OptionUse{Option::kPrecision, "fast"});
  }
  return options.device == Device::kReference ? make_reference_backend() : make_cpu_backend(options, machine);
}

}  // namespace

void parse_device(std::string_view name, SessionOptions& options) {
  const std::size_t colon = name.find(':');
  const std::string_view family = name.substr(0, colon);
  const std::string_view digits = colon == std::string_view::npos ? "0" : name.substr(colon + 1);
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), options.number);
  const bool has_number = error == std::errc() && end == digits.data() + digits.size() && options.number >= 0;
  if (name == "cpu" || name == "reference") {
    options.device = name == "cpu" ? Device::kCpu : Device::kReference;
  } else if (has_number && (family == "gpu" || family == "opencl")) {
    options.device = family == "gpu" ? Device::kGpu : Device::kOpenCl;
  } else {
    fail(ErrorKind::kUsage, "there is no device '{}'; the devices are cpu, gpu[:N], opencl[:N] and reference", name);
  }
}

std::vector<ListedDevice> list_devices() {
  std::vector<ListedDevice> list{{{"cpu"}, make_cpu_backend(0)->description()},
                                 {{"reference"}, "the plain, slow code that the others are tested against"}};
  int number = 0;
  for (const OpenClDevice& device : own_opencl_devices()) {
    list.push_back({{fmt::format("opencl:{}", number)}, device.description});
    if (device.is_gpu) list.back().names.push_back(fmt::format("gpu:{}", number));
    ++number;
  }
  return list;
}

Precision parse_precision(std::string_view name) {
  for (const Precision precision : {Precision::kFp32, Precision::kFast, Precision::kFp16}) {
    if (name == precision_name(precision)) return precision;
  }
  fail(ErrorKind::kUsage, "there is no precision '{}'; the precisions are fp32, fast and fp16", name);
}

const char* precision_name(Precision precision) {
  if (precision == Precision::kFast) return "fast";
  return precision == Precision::kFp16 ? "fp16" : "fp32";
}

Precision precision_on_device(const SessionOptions& options) {
  if (options.precision != Precision::kFast || options.device == Device::kCpu) return options.precision;
  return options.device == Device::kReference ? Precision::kFp32 : Precision::kFp16;
}

int most_threads() { return kMostThreads; }

std::shared_ptr<Backend> open_device(const SessionOptions& options) {
  return open_backend(options, cpu::current_machine(), "");
}

std::shared_ptr<Backend> open_device_for_layers(const SessionOptions& options, AlgorithmFamily family) {
  cpu::Machine machine = cpu::current_machine();
  machine.splits_batches = false;
  if (family == AlgorithmFamily::kAny) return open_backend(options, machine, "");
  machine.wants_winograd = family == AlgorithmFamily::kWinograd;
  return open_backend(options, machine, family == AlgorithmFamily::kWinograd ? "winograd" : "direct");
}

}  // namespace netc
