#pragma once

#include "cpu/kernels/kernel.h"
#include "graph/operators.h"

// Kernels without weights that look at neighbouring pixels.
namespace netc::cpu {

inline Index counted_taps(const WindowAxis& reach, Index output, Range counted) {
  return std::min(reach.first(output) + reach.taps, counted.end) - std::max(reach.first(output), counted.begin);
}

// Caffe's average counts the declared padding, but not what hangs over it.
inline Index counted_taps(const WindowAxis& reach, Index output, Index size) {
  return counted_taps(reach, output, Range{-reach.pad, size + reach.pad});
}

// Channels last. An average's divisor counts the taps within `rows` and `columns`, which may reach into the padding.
KernelPtr make_pool(op::Pooling method, WindowAxis y, WindowAxis x, Range rows, Range columns, const Layout& input,
                    const Layout& output, const Machine& machine);

// The same backwards. The inputs are the gradient of the pooling's output and, for a maximum, its mask.
KernelPtr make_pool_gradient(op::Pooling method, WindowAxis y, WindowAxis x, const Layout& input, const Layout& output,
                             const Machine& machine);

// Channels last.
KernelPtr make_resize(const op::Resize& op, const Layout& input, const Layout& output, const Machine& machine);

// Takes these rows of each image. A row is one pixel, and all are contiguous.
KernelPtr make_gather(const Shape& rows, const Layout& input, const Layout& output, const Machine& machine);

// Surrounds the input with zeros, and makes each window of y.taps x x.taps pixels the channels of one output pixel,
// in the order of row, channel and column.
// The input may have any strides. In the output, either channels or pixels are contiguous, and rows lie apart.
KernelPtr make_pad(WindowAxis y, WindowAxis x, const Layout& input, const Layout& output, const Machine& machine);

}  // namespace netc::cpu
