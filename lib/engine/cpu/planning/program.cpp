#include "cpu/planning/program.h"

namespace netc::cpu {

std::vector<BufferId> buffers_of(const Call& call) {
  const auto* kernel = std::get_if<KernelCall>(&call);
  if (kernel == nullptr) return std::get<HostCall>(call).buffers();
  std::vector<BufferId> buffers;
  buffers.reserve(kernel->inputs.size());
  for (const Operand& input : kernel->inputs) buffers.push_back(input.buffer);
  buffers.push_back(kernel->output.buffer);
  return buffers;
}

}  // namespace netc::cpu
