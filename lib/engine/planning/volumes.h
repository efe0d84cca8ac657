#pragma once

#include "planning/placer.h"

namespace netc {

// What a convolution has besides its last two axes. With fewer than three, the missing ones have one position.
struct Volume {
  Index channel_axis = 1;
  WindowAxis depth;
  bool transposed = false;
  Shape output;
};

// Runs it on images: each depth of the output is one, whose channels are those of all the depths that it reads.
// Returns the sums, in the output's shape.
View emit_on_volumes(Placer& placer, Convolution conv, const Volume& volume, ValueId x, std::optional<ValueId> residual,
                     Index multiply_adds);

}  // namespace netc
