#pragma once

#include "cpu/kernels/kernel.h"
#include "graph/operators.h"

// Kernels that sum along an axis, or find its largest values.
namespace netc::cpu {

// Of each row's pixels. Channels are contiguous, as for the next two.
KernelPtr make_width_reduction(op::Reduction method, const Layout& input, const Machine& machine);

// Gives each row two pixels: the means of its own, and the sums of their squared distances from those.
KernelPtr make_row_moments(const Layout& input, const Machine& machine);

// From those of rows that are `width` long, each image's means and 1 / sqrt(variance + epsilon), as two pixels.
KernelPtr make_image_moments(float epsilon, Index width, const Layout& input);

// The output's channels are each pixel's k largest values, then their channels; its pixels are contiguous.
// The input may have any strides.
KernelPtr make_top_k(Index k, bool lower_first, const Layout& input, const Machine& machine);

// Channels last. The output has the maxima as its first channels, and their positions as its last.
KernelPtr make_masked_pool(WindowAxis y, WindowAxis x, const Layout& input, const Layout& output,
                           const Machine& machine);

}  // namespace netc::cpu
