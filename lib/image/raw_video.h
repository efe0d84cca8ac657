#pragma once

#include <array>
#include <cstdio>
#include <optional>
#include <string_view>

#include "image/picture.h"

namespace netc {

// Under ffmpeg's names.
enum class PixelFormat { kRgb24, kBgr24, kGray, kYuv420p, kYuvj420p };
constexpr auto names(PixelFormat) {
  return std::to_array<std::string_view>({"rgb24", "bgr24", "gray", "yuv420p", "yuvj420p"});
}

// Whether YUV's black and white are 16 and 235, or 0 and 255.
enum class ColorRange { kTv, kPc };
constexpr auto names(ColorRange) { return std::to_array<std::string_view>({"tv", "pc"}); }

// Frames that follow one another without any header.
class RawVideo {
 public:
  // yuv420p needs a range, since its frames come in both and do not tell which.
  RawVideo(std::FILE* stream, Size size, PixelFormat format, std::optional<ColorRange> range = {});

  Size size() const { return size_; }

  // Nothing at the stream's end. Throws if that comes within a frame.
  std::optional<Picture> next();

 private:
  std::FILE* stream_;
  Size size_;
  PixelFormat format_;
  ColorRange range_;
  std::vector<std::uint8_t> frame_;
};

}  // namespace netc
