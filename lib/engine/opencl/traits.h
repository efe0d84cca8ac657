#pragma once

#include <string>

#include "base/shape.h"

namespace netc::opencl {

// What plans are fitted to.
struct Traits {
  // Whether kernels take the form that suits a GPU: many small work-items, which share tiles in local memory. In the
  // other form, a work-group is one work-item that loops over wide vectors.
  bool gpu_form = false;
  Index lanes = 4;  // Floats in a vector: 4, 8 or 16.
  Index compute_units = 1;
  Index largest_group = 1;
  Index local_bytes = 0;
  Index cache_bytes = 0;
  Index largest_buffer_bytes = 0;
  Index memory_bytes = 0;
  std::string preferred_method;  // A way to convolve whose name has this is taken at any cost.
};

}  // namespace netc::opencl
