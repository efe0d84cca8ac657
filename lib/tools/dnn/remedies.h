#pragma once

#include <span>

#include "netc/dnn/core.h"
#include "netc/error.h"

namespace netc::dnn_core {

struct Caller {
  std::span<const Shape> inputs;  // Those that it gave.
  const char* registrar = "registerLayer";
};

// The error without the library's options, which the caller cannot write, and with what it can do instead.
Error in_opencv_terms(const Error& error, const Caller& caller);

}  // namespace netc::dnn_core
