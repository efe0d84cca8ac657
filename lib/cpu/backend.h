#pragma once

#include <memory>

#include "cpu/machine.h"
#include "runtime/backend.h"

namespace netc {

inline constexpr int kMostThreads = 1024;

// The tuned kernels, for the best instruction set that the processor has. 0 threads means usable_cores().
std::shared_ptr<Backend> make_cpu_backend(int threads, const cpu::Machine& machine = cpu::current_machine());

}  // namespace netc
