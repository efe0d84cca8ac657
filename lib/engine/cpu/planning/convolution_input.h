#pragma once

#include "cpu/planning/planner.h"

// The forms in which kernels want a convolution's input. Each emits what it takes, and changes the convolution to suit.
namespace netc::cpu {

inline bool has_few_planes(const Convolution& conv) {
  return conv.input.channel_stride != 1 && conv.input.channels <= kMostPlanarChannels;
}

// x, padded if need be so that every window lies inside it.
Operand padded_input(Planner& planner, Convolution& conv, const View& x);

// The same in int16, and without the pixels that a single tap strides over.
Operand quantized_input(Planner& planner, Convolution& conv, const View& x);
// The pixels that it has.
Index quantized_pixels(const Convolution& conv);

// x padded too, with each channel as a plane for every phase of the stride across; and what that costs.
Operand planes_input(Planner& planner, Convolution& conv, const View& x);
double planes_cycles(const Convolution& conv, const Machine& machine);

// x with its channels last. A large strided kernel becomes a smaller, unstrided one, of x in blocks of stride x stride.
Operand unstrided_input(Planner& planner, Convolution& conv, const View& x);
// What that makes of the convolution, apart from its weights.
Convolution unstrided(Convolution conv);

}  // namespace netc::cpu
