#pragma once

#include "planning/placer.h"

namespace netc {

// A value with up to three spatial axes, as items x channels x depth x height x width.
View as_volumes(Placer& placer, ValueId value, Index channel_axis);

// Makes an image of each depth of each item.
View depths_as_images(Placer& placer, const View& volumes);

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
