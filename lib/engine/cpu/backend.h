#pragma once

#include <memory>

#include "cpu/machine.h"
#include "netc/options.h"
#include "runtime/backend.h"

namespace netc {

inline constexpr int kMostThreads = 1024;

// The tuned kernels, for the best instruction set that the processor has.
std::shared_ptr<Backend> make_cpu_backend(const SessionOptions& options,
                                          const cpu::Machine& machine = cpu::current_machine());

inline std::shared_ptr<Backend> make_cpu_backend(int threads, const cpu::Machine& machine = cpu::current_machine()) {
  return make_cpu_backend(SessionOptions{.threads = threads}, machine);
}

}  // namespace netc
