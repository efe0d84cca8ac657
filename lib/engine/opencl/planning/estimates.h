#pragma once

#include "opencl/planning/methods.h"

namespace netc::opencl {

// The cycles that pass while the device convolves in this way, launches included. It only has to rank the methods.
double estimate_cycles(const Convolution& conv, const Method& method, const Traits& traits);

}  // namespace netc::opencl
