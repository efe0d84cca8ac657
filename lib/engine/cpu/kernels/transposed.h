#pragma once

#include "cpu/kernels/convolution.h"

// Kernels for transposed convolutions, as planning/phases.h describes them. Channels are last.
namespace netc::cpu {

// For one input and one output in each group.
KernelPtr make_transposed_depthwise(const Convolution& conv, Resources& resources);

// Spreads each input pixel over y.stride x x.stride pixels of `destination`, less the pads at the top and the left, and
// whatever lies past its end.
KernelPtr make_depth_to_space(WindowAxis y, WindowAxis x, const Layout& input, const Layout& destination,
                              const Machine& machine);

}  // namespace netc::cpu
