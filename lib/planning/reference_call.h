#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "planning/view.h"
#include "runtime/backend.h"

namespace netc {

// A node that no kernel takes. Its views are plain, and missing for an input that is only a shape.
struct ReferenceCall {
  Operator op;
  Location location;
  std::vector<Shape> shapes;
  std::vector<std::optional<View>> inputs;
  std::vector<View> outputs;
  ProfileRow row;

  // Once for each operand.
  std::vector<BufferId> buffers() const;
  // Runs on the host, where address(buffer) is the start of each buffer. A counted result changes the shape of those
  // among `results`, which stand for `places`, that it is.
  void run(const std::function<float*(BufferId)>& address, std::span<const View> places,
           std::span<Tensor> results) const;
};

}  // namespace netc
