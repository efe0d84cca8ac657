#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>

#include "base/error.h"

namespace netc::opencl {

// Runs `work`, and turns what Khronos's bindings throw into an Error.
template <class Work>
decltype(auto) translating_errors(const Work& work) {
  try {
    return work();
  } catch (const cl::Error& error) {
    const cl_int code = error.err();
    if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_RESOURCES || code == CL_OUT_OF_HOST_MEMORY) {
      fail(ErrorKind::kDevice,
           "the device ran out of memory or another resource ({} gave {}); use a smaller input or batch, or stop "
           "other programs that use it",
           error.what(), code);
    }
    fail(ErrorKind::kDevice, "the OpenCL driver failed: {} gave the error {}", error.what(), code);
  }
}

}  // namespace netc::opencl
