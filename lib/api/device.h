#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "netc/options.h"
#include "runtime/backend.h"

namespace netc {

// Takes "cpu", "reference", "gpu[:N]" or "opencl[:N]". Does not ask whether the machine has it.
void parse_device(std::string_view name, SessionOptions& options);

struct ListedDevice {
  std::vector<std::string> names;  // As parse_device takes them.
  std::string description;
};

// Loads the OpenCL drivers, which can be slow.
std::vector<ListedDevice> list_devices();

// Takes "fp32", "fast" or "fp16".
Precision parse_precision(std::string_view name);
const char* precision_name(Precision precision);

// What the options' precision means on their kind of device: `fast` is fp16 on OpenCL, and fp32 on the reference.
Precision precision_on_device(const SessionOptions& options);

// The most that a device takes.
int most_threads();

// Throws if the device is not there, or cannot work so. It never picks another.
std::shared_ptr<Backend> open_device(const SessionOptions& options);

enum class AlgorithmFamily { kAny, kDirect, kWinograd };

// The same for timing a layer alone: a batch stays whole, and a convolution takes an algorithm of the family if it can.
std::shared_ptr<Backend> open_device_for_layers(const SessionOptions& options, AlgorithmFamily family);

}  // namespace netc
