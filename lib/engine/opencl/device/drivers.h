#pragma once

#include <string>
#include <vector>

#include "opencl/device/bindings.h"
#include "opencl/traits.h"

namespace netc::opencl {

// Those of every driver that can build OpenCL C 1.2, with the GPUs first.
std::vector<cl::Device> usable_devices();

bool is_gpu(const cl::Device& device);
// Whether it is the processor that this program runs on.
bool is_host(const cl::Device& device);

// For people.
std::string describe(const cl::Device& device);

Traits traits_of(const cl::Device& device);

// Also gives up the GPU's form of kernels if the device has too little for it.
void limit_groups(Traits& traits, Index largest_group);

}  // namespace netc::opencl
