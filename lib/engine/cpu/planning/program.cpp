#include "cpu/planning/program.h"

namespace netc::cpu {

std::vector<BufferId> buffers_of(const Call& call) {
  const auto* kernel = std::get_if<KernelCall>(&call);
  if (kernel == nullptr) return std::get<HostCall>(call).buffers();
  std::vector<BufferId> buffers = map_each(kernel->inputs, [](const Operand& input) { return input.buffer; });
  buffers.push_back(kernel->output.buffer);
  return buffers;
}

}  // namespace netc::cpu
