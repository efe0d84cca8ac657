#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "base/shape.h"

namespace netc {

inline constexpr Index kMaxPixels = 250'000'000;

struct Size {
  Index width = 0;
  Index height = 0;

  Index area() const { return width * height; }
  bool operator==(const Size&) const = default;
};

// Rows of 8-bit pixels, each grey or red, green and blue.
struct Picture {
  Picture() = default;
  // Black. Throws if the size is past the limit or the memory at hand.
  Picture(Size picture_size, Index channel_count);

  std::uint8_t* at(Index x, Index y) { return bytes.data() + (y * size.width + x) * channels; }
  const std::uint8_t* at(Index x, Index y) const { return bytes.data() + (y * size.width + x) * channels; }

  Size size;
  Index channels = 0;
  std::vector<std::uint8_t> bytes;
};

// The nearest of 0 to 255, and 0 for NaN.
inline std::uint8_t to_byte(float value) { return value > 0 ? std::lrint(std::min(value, 255.0F)) : 0; }

// Throws if it is empty or past the limit.
void check_size(Size size);

// The same picture with 1 or 3 channels.
Picture with_channels(Picture picture, Index channels);

}  // namespace netc
