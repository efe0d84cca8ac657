#pragma once

#include "cpu/kernels/kernel.h"

namespace netc::cpu {

// Each row of an image is a matrix of pixels x channels. Multiplies those of two inputs, which may have any strides.
// The output's channels are contiguous.
KernelPtr make_batch_product(const Layout& left, const Layout& output, const Machine& machine);

}  // namespace netc::cpu
