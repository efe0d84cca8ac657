#include "cpu/planning/program.h"

namespace netc::cpu {

std::vector<BufferId> buffers_of(const Call& call) {
  std::vector<BufferId> buffers;
  if (const auto* kernel = std::get_if<KernelCall>(&call)) {
    for (const Operand& input : kernel->inputs) buffers.push_back(input.buffer);
    buffers.push_back(kernel->output.buffer);
    return buffers;
  }
  const auto& reference = std::get<ReferenceCall>(call);
  for (const std::optional<View>& input : reference.inputs) {
    if (input) buffers.push_back(input->buffer);
  }
  for (const View& output : reference.outputs) buffers.push_back(output.buffer);
  return buffers;
}

}  // namespace netc::cpu
