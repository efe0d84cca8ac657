#pragma once

#include <string>
#include <string_view>

#include "base/shape.h"

namespace netc {

// The Python dictionary that describes a .npy file's array.
struct NpyHeader {
  std::string type;  // Such as "<f4".
  bool fortran_order = false;
  Shape shape;
};

// The keys may come in any order. The shape is within the limits.
NpyHeader parse_npy_header(std::string_view text);

}  // namespace netc
