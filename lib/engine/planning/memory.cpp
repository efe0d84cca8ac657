#include "planning/memory.h"

#include "base/memory.h"

namespace netc {

std::vector<Lifetime> find_lifetimes(const Memory& memory, std::span<const std::vector<BufferId>> steps) {
  std::vector<Lifetime> lifetimes(memory.buffers.size());
  const auto touch = [&](BufferId buffer, Index time) {
    if (memory.buffers[buffer].kind != Buffer::Kind::kArena) return;
    Lifetime& lifetime = lifetimes[buffer];
    if (lifetime.size == 0) lifetime = {round_up(memory.buffers[buffer].floats, kAlignmentFloats), time};
    lifetime.last = time;
  };
  for (Index time = 0; time < std::ssize(steps); ++time) {
    for (const BufferId buffer : steps[time]) touch(buffer, time);
  }
  for (const View& output : memory.outputs) touch(output.buffer, std::ssize(steps));
  return lifetimes;
}

}  // namespace netc
