#pragma once

#include <memory>

#include "cpu/machine.h"
#include "runtime/backend.h"
#include "runtime/device_options.h"

namespace netc {

inline constexpr int kMostThreads = 1024;

// The tuned kernels, for the best instruction set that the processor has.
std::shared_ptr<Backend> make_cpu_backend(const DeviceOptions& options, cpu::Machine machine = cpu::current_machine());

inline std::shared_ptr<Backend> make_cpu_backend(int threads, const cpu::Machine& machine = cpu::current_machine()) {
  return make_cpu_backend(DeviceOptions{.threads = threads}, machine);
}

}  // namespace netc
