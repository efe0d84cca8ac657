#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "image/picture.h"

// Pictures, and files of the kinds that the product only reads.
namespace netc::test {

using Bytes = std::vector<std::uint8_t>;

Picture picture_of(Size size, const Bytes& bytes);
// Every pixel is `pixel`, of 1, 3 or 4 channels.
Picture plain_picture(Size size, const Bytes& pixel);
Picture noise_picture(Size size, Index channels, std::uint32_t seed);

// The TIFF structure that EXIF uses, with nothing but an orientation.
std::string exif_with(int orientation);

// At the best quality. Four channels are CMYK.
std::string jpeg_file(const Picture& picture, bool progressive = false, const std::string& exif = {},
                      int restart_rows = 0, bool optimized = false);

struct PngContents {
  Size size;
  int color_type = 0;
  int depth = 8;
  Bytes rows;     // As the format packs them.
  Bytes palette;  // Red, green and blue in turn. Its first colour is transparent.
  bool interlaced = false;
  std::string exif;
};

std::string png_file(PngContents contents);

}  // namespace netc::test
