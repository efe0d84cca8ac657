#include "opencl/running/storage.h"

#include <algorithm>
#include <map>

namespace netc::opencl {
namespace {

// A buffer holds halves unless the host sees it, or a kernel that writes it objects.
void choose_halves(const Memory& memory, std::span<const Call> calls, std::vector<Home>& homes) {
  for (std::size_t i = 0; i < homes.size(); ++i) homes[i].is_half = memory.buffers[i].kind == Buffer::Kind::kArena;
  for (const Call& call : calls) {
    if (const auto* launch = std::get_if<Launch>(&call)) {
      const std::vector<const NamedOperand*> operands = launch->operands();
      const bool from_halves = homes[operands[0]->operand.buffer].is_half;
      for (const NamedOperand* named : operands) {
        if (named->written == Storage::kFloat || (named->written == Storage::kAsInput && !from_halves)) {
          homes[named->operand.buffer].is_half = false;
        }
      }
    } else {
      for (const BufferId buffer : buffers_of(call)) homes[buffer].is_half = false;
    }
  }
  for (const View& output : memory.outputs) homes[output.buffer].is_half = false;
}

}  // namespace

std::vector<BufferId> buffers_of(const Call& call) {
  const auto* launch = std::get_if<Launch>(&call);
  if (launch == nullptr) return std::get<HostCall>(call).buffers();
  std::vector<BufferId> buffers;
  for (const NamedOperand* named : launch->operands()) buffers.push_back(named->operand.buffer);
  return buffers;
}

StoragePlan plan_storage(const Memory& memory, std::span<const Call> calls, bool stores_halves) {
  StoragePlan plan{std::vector<Home>(memory.buffers.size())};
  std::vector<std::vector<BufferId>> steps;
  for (const Call& call : calls) {
    steps.push_back(buffers_of(call));
    if (!std::holds_alternative<Launch>(call)) continue;
    for (const BufferId buffer : steps.back()) plan.homes[buffer].is_on_device = true;
  }
  if (stores_halves) choose_halves(memory, calls, plan.homes);

  const std::vector<Lifetime> lifetimes = find_lifetimes(memory, steps);
  std::multimap<Index, Index> free;  // Slots, by their size.
  for (Index step = 0; step < std::ssize(steps); ++step) {
    std::vector<BufferId>& buffers = steps[step];
    std::ranges::sort(buffers);
    buffers.erase(std::unique(buffers.begin(), buffers.end()), buffers.end());
    std::erase_if(buffers, [&](BufferId id) { return !plan.homes[id].is_on_device || lifetimes[id].size == 0; });
    for (const BufferId buffer : buffers) {
      Home& home = plan.homes[buffer];
      if (home.slot != Home::kNowhere) continue;
      const Index floats = ceil_div(memory.buffers[buffer].floats, home.is_half ? 2 : 1);
      if (free.empty()) {
        free.emplace(0, std::ssize(plan.slot_floats));
        plan.slot_floats.push_back(0);
      }
      const auto fitting = free.lower_bound(floats);  // Failing that, the largest grows.
      home.slot = free.extract(fitting == free.end() ? std::prev(fitting) : fitting).mapped();
      plan.slot_floats[home.slot] = std::max(plan.slot_floats[home.slot], floats);
    }
    for (const BufferId buffer : buffers) {
      const Index slot = plan.homes[buffer].slot;
      if (lifetimes[buffer].last == step) free.emplace(plan.slot_floats[slot], slot);
    }
  }
  return plan;
}

}  // namespace netc::opencl
