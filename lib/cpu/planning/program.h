#pragma once

#include <variant>
#include <vector>

#include "cpu/planning/view.h"
#include "runtime/backend.h"

namespace netc::cpu {

struct Buffer {
  enum class Kind { kArena, kInput, kConstant };

  Kind kind = Kind::kArena;
  Index floats = 0;
  Tensor constant;
};

struct KernelCall {
  KernelPtr kernel;
  std::vector<Operand> inputs;
  Operand output;
  ProfileRow row;
};

// A node that no kernel takes. Its views are plain, and missing for an input that is only a shape.
struct ReferenceCall {
  Operator op;
  Location location;
  std::vector<Shape> shapes;
  std::vector<std::optional<View>> inputs;
  std::vector<View> outputs;
  ProfileRow row;
};

using Call = std::variant<KernelCall, ReferenceCall>;

// Once for each operand.
std::vector<BufferId> buffers_of(const Call& call);

// A graph as calls on buffers, not yet given threads or addresses.
struct Program {
  std::vector<Buffer> buffers;  // The graph's inputs come first.
  std::vector<Call> calls;
  std::vector<View> outputs;  // Plain.
};

}  // namespace netc::cpu
