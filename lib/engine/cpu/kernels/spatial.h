#pragma once

#include "cpu/kernels/kernel.h"
#include "graph/operators.h"

// Kernels without weights that look at neighbouring pixels.
namespace netc::cpu {

// Caffe's average counts the declared padding, but not what hangs over it.
inline Index counted_taps(const WindowAxis& reach, Index output, Index size) {
  return std::min(reach.taps, size + reach.pad - reach.first(output));
}

// Channels last.
KernelPtr make_pool(op::Pooling method, WindowAxis y, WindowAxis x, const Layout& input, const Layout& output,
                    const Machine& machine);

// The same backwards. The inputs are the gradient of the pooling's output and, for a maximum, its mask.
KernelPtr make_pool_gradient(op::Pooling method, WindowAxis y, WindowAxis x, const Layout& input, const Layout& output,
                             const Machine& machine);

// Channels last.
KernelPtr make_resize(op::Sampling sampling, const Layout& input, const Layout& output, const Machine& machine);

// Surrounds the input with zeros, and makes each window of y.taps x x.taps pixels the channels of one output pixel,
// in the order of row, channel and column.
// The input may have any strides. In the output, either channels or pixels are contiguous, and rows lie apart.
KernelPtr make_pad(WindowAxis y, WindowAxis x, const Layout& input, const Layout& output, const Machine& machine);

}  // namespace netc::cpu
