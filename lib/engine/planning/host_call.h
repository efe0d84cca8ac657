#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "planning/view.h"
#include "runtime/backend.h"

namespace netc {

// A back end's own code for a whole node. It gets where each view starts, and may throw. It either writes the outputs,
// or returns them as the reference does.
using Routine = std::function<std::vector<Tensor>(std::span<const Tensor> inputs, std::span<float* const> outputs,
                                                  const Team& team)>;

// Lets a custom layer write straight into plain views of these shapes.
Routine custom_routine(const op::Custom& op, const std::vector<Shape>& shapes);

// A node that no kernel takes. Without a routine, its views are plain, and missing for an input that is only a shape.
struct HostCall {
  Operator op;
  Location location;
  std::vector<Shape> shapes;
  std::vector<std::optional<View>> inputs;
  std::vector<View> outputs;
  ProfileRow row;
  Routine routine;

  // Once for each operand.
  std::vector<BufferId> buffers() const;
  // Runs on the host, where address(buffer) is the start of each buffer. A counted result changes the shape of those
  // among `results`, which stand for `places`, that it is.
  void run(const std::function<float*(BufferId)>& address, std::span<const View> places, std::span<Tensor> results,
           const Team& team) const;
};

}  // namespace netc
