#pragma once

#include "planning/convolution.h"

// Weights in the order that kernels read them.
namespace netc::opencl {

// The size of a group's panels, with their padding of zeros.
struct Packing {
  Index panels = 1;
  Index depth = 1;
  Index width = 1;
};

// Groups x panels x depth x width. The depth runs over the taps, and within each over the inputs.
Tensor pack_weights(const Convolution& conv, const Packing& packing);

// Planes x groups x panels x depth x width, for patches of `span` inputs a side. The depth runs over the inputs.
Tensor pack_winograd_weights(const Convolution& conv, int span, const Packing& packing);

// Taps x `width` channels.
Tensor pack_depthwise_weights(const Convolution& conv, Index width);

// The same values as halves, two to a float. There is an even number of them.
Tensor to_halves(const Tensor& values);

}  // namespace netc::opencl
