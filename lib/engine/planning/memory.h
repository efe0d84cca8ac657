#pragma once

#include <vector>

#include "base/tensor.h"
#include "planning/view.h"
#include "runtime/memory_plan.h"

namespace netc {

struct Buffer {
  enum class Kind { kArena, kInput, kConstant };

  Kind kind = Kind::kArena;
  Index floats = 0;
  Tensor constant;
};

// What a plan's calls work on.
struct Memory {
  std::vector<Buffer> buffers;  // The graph's inputs come first.
  std::vector<View> outputs;    // Plain.

  // Whether the view is all of a buffer that the calls write, which can therefore lie anywhere.
  bool is_movable(const View& plain) const {
    const Buffer& buffer = buffers[plain.buffer];
    return buffer.kind == Buffer::Kind::kArena && buffer.floats == element_count(plain.shape);
  }
};

// By buffer, in whole cache lines, from the buffers that each step uses. Outputs outlive the last step.
// Those outside the arena, and those never used, have size 0.
std::vector<Lifetime> find_lifetimes(const Memory& memory, std::span<const std::vector<BufferId>> steps);

}  // namespace netc
