#pragma once

#include <span>

#include "graph/builder.h"

namespace netc {

// A gradient that comes from outside. It has the value's shape.
struct Seed {
  ValueId value = 0;
  ValueId gradient = 0;
};

// Appends the backward pass to an unfused graph, which then holds only at its present sizes. Gives the gradient of each
// wanted value: zeros if no seed reaches it. The layers are listed a second time, and the new nodes stand for those.
// Throws, naming the layer, if the way back leads through one that has no gradient.
Values differentiate(Graph& graph, std::span<const Seed> seeds, std::span<const ValueId> wanted);

}  // namespace netc
