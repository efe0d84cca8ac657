#pragma once

#include "cpu/kernels/kernel.h"
#include "graph/operators.h"

// Kernels without weights that look at neighbouring pixels.
namespace netc::cpu {

// Channels last.
KernelPtr make_pool(op::Pooling method, Reach y, Reach x, const Layout& input, const Layout& output,
                    const Machine& machine);

// Channels last.
KernelPtr make_resize(op::Sampling sampling, const Layout& input, const Layout& output, const Machine& machine);

// Surrounds the input with zeros, and makes each window of y.taps x x.taps pixels the channels of one output pixel,
// in the order of row, channel and column.
// The input may have any strides. In the output, either channels or pixels are contiguous, and rows lie apart.
KernelPtr make_pad(Reach y, Reach x, const Layout& input, const Layout& output, const Machine& machine);

}  // namespace netc::cpu
