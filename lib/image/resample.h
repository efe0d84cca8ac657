#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "image/picture.h"

namespace netc {

// Rows of pixels that lie elsewhere, each of 1, 3 or 4 values.
template <class Value>
struct Raster {
  const Value* data = nullptr;
  Size size;
  Index channels = 0;
  Index row_stride = 0;  // In values.

  const Value* row(Index y) const { return data + y * row_stride; }
};

inline Raster<std::uint8_t> raster_of(const Picture& picture) {
  return {picture.bytes.data(), picture.size, picture.channels, picture.size.width * picture.channels};
}

// One axis of a picture that is zoomed, and of which a run of pixels is then taken.
struct Zoom {
  double factor = 1;
  Index first = 0;
  Index count = 0;
};

using Zooms = std::array<Zoom, 2>;  // Across and down.

// Stretches the picture to `whole`, and takes the centre of that.
Zooms stretch_zooms(Size picture, Size whole, Size taken);
// Scales it until it covers what is taken from its centre.
Zooms cover_zooms(Size picture, Size taken);

// The picture's size once it is scaled until it just fits the frame.
Size fitted_size(Size picture, Size frame);

// Where one channel goes, as (pixel - mean) * scale.
struct Plane {
  Index channel = 0;
  float mean = 0;
  float scale = 1;
  float* values = nullptr;
  Index margin = 0;  // The values between one row and the next.
};

// Bilinear. Bytes go through the 8-bit arithmetic of OpenCV's resize, so that a net sees the values that it saw there.
void resample(const Raster<std::uint8_t>& raster, const Zooms& zooms, std::span<const Plane> planes);
void resample(const Raster<float>& raster, const Zooms& zooms, std::span<const Plane> planes);

}  // namespace netc
