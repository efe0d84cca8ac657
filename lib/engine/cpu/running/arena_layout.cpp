#include "cpu/running/arena_layout.h"

#include <numeric>
#include <utility>

namespace netc::cpu {
namespace {

// The buffers that a run reads or writes, without those between the calls of a chain.
std::vector<BufferId> outer_buffers(const Program& program, Range run) {
  std::vector<BufferId> outer;
  for (Index i = run.begin; i < run.end; ++i) {
    const std::vector<BufferId> buffers = buffers_of(program.calls[i]);
    outer.insert(outer.end(), buffers.begin() + (i > run.begin ? 1 : 0), buffers.end() - (i + 1 < run.end ? 1 : 0));
  }
  return outer;
}

}  // namespace

MemoryPlan plan_arena(const Program& program, std::span<const Range> runs, Index tasks) {
  std::vector<std::vector<BufferId>> steps;
  for (const Range& run : runs) steps.push_back(outer_buffers(program, run));
  std::vector<Lifetime> lifetimes = find_lifetimes(program, steps);

  // An output that replaces a dying input, as a residual sum can, is written to lines that are in the cache already.
  std::vector<BufferId> owners(program.buffers.size());
  std::iota(owners.begin(), owners.end(), 0);
  for (Index time = 0; time < std::ssize(runs); ++time) {
    const auto* call = std::get_if<KernelCall>(&program.calls[runs[time].end - 1]);
    if (call == nullptr || call->kernel->traits().overwritable < 0) continue;
    const Operand& input = call->inputs[call->kernel->traits().overwritable];
    const Operand& output = call->output;
    Lifetime& old = lifetimes[owners[input.buffer]];
    Lifetime& fresh = lifetimes[output.buffer];
    if (old.size >= fresh.size && old.last == time && fresh.first == time && input.offset == output.offset &&
        input.layout == output.layout && std::ranges::count(steps[time], input.buffer) == 1) {
      owners[output.buffer] = owners[input.buffer];
      old.last = std::exchange(fresh, {}).last;
    }
  }

  MemoryPlan plan = plan_memory(lifetimes);
  if (tasks > 1) {
    // Writing where another core has been can be ten times slower. Blocks of one size are shared out alike, so each
    // core then stays in its own memory. The gaps keep its prefetcher out of the next block.
    constexpr Index kSpareFloats = 4 << 20;
    constexpr Index kGapFloats = 16 << 10;
    for (Lifetime& lifetime : lifetimes) lifetime.size += std::min(lifetime.size, kGapFloats);
    MemoryPlan by_size = plan_memory_by_size(lifetimes);
    if (by_size.size <= plan.size + kSpareFloats) plan = std::move(by_size);
  }
  for (std::size_t buffer = 0; buffer < owners.size(); ++buffer) plan.offsets[buffer] = plan.offsets[owners[buffer]];
  return plan;
}

}  // namespace netc::cpu
