#pragma once

#include "cpu/kernels/kernel.h"

// Kernels that sum along an axis, or find its largest values.
namespace netc::cpu {

// The sum or the mean of each row's pixels. Channels are contiguous.
KernelPtr make_width_sum(bool takes_mean, const Layout& input, const Machine& machine);

// The output's channels are each pixel's k largest values, then their channels; its pixels are contiguous.
// The input may have any strides.
KernelPtr make_top_k(Index k, const Layout& input, const Machine& machine);

// Channels last. The output has the maxima as its first channels, and their positions as its last.
KernelPtr make_masked_pool(WindowAxis y, WindowAxis x, const Layout& input, const Layout& output,
                           const Machine& machine);

}  // namespace netc::cpu
