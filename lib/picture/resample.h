#pragma once

#include <cstdint>
#include <vector>

#include "picture/picture.h"

namespace netc {

// One axis of a picture that is zoomed, and of which a run of pixels is then taken.
struct Zoom {
  double factor = 1;
  Index first = 0;
  Index count = 0;
};

// Bilinear, in the 8-bit arithmetic of OpenCV's resize, so that a net sees the values that it saw there.
// Gives one channel's plane after another.
std::vector<std::uint8_t> resample_to_planes(const Picture& picture, Zoom across, Zoom down);

}  // namespace netc
