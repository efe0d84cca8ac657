#pragma once

#include <variant>
#include <vector>

#include "cpu/kernels/kernel.h"
#include "cpu/planning/algorithm.h"
#include "planning/host_call.h"
#include "planning/memory.h"

namespace netc::cpu {

struct KernelCall {
  KernelPtr kernel;
  std::vector<Operand> inputs;
  Operand output;
  ProfileRow row;
};

using Call = std::variant<KernelCall, HostCall>;

// Once for each operand.
std::vector<BufferId> buffers_of(const Call& call);

// A graph as calls on buffers, not yet given threads or addresses.
struct Program : Memory {
  std::vector<Call> calls;
  std::vector<Choice> choices;  // For each convolution.
};

}  // namespace netc::cpu
