#pragma once

#include "base/error.h"
#include "graph/detection_operators.h"

// The places that masks and regions name, for the reference and for tuned code alike.
namespace netc::reference {

// Whether a mask's value is a position in a plane of so many pixels.
inline bool is_position(double value, Index pixels) { return value >= 0 && value < static_cast<double>(pixels); }

[[noreturn]] inline void fail_for_position(double value, const Shape& output) {
  fail(ErrorKind::kInput, "its mask holds the position {}, outside its output {}", value, to_string(output));
}

// The item that a region names. Throws if the batch lacks it.
Index region_item(const float* region, Index items);

// The pixels of one bin of a region. It may have none.
struct Bin {
  Index top;
  Index left;
  Index height;
  Index width;
};

// `bin` counts along rows, and `map` is N x C x H x W.
Bin region_bin(const op::RoiPool& op, const float* region, Index bin, const Shape& map);

}  // namespace netc::reference
