#pragma once

#include <array>
#include <cstdio>
#include <optional>
#include <string_view>

#include "picture/picture.h"

namespace netc {

// Under ffmpeg's names.
enum class PixelFormat { kRgb24, kBgr24, kGray, kYuv420p };
constexpr auto names(PixelFormat) { return std::to_array<std::string_view>({"rgb24", "bgr24", "gray", "yuv420p"}); }

// Frames that follow one another without any header.
class RawVideo {
 public:
  RawVideo(std::FILE* stream, Size size, PixelFormat format);

  Size size() const { return size_; }

  // Nothing at the stream's end. Throws if that comes within a frame.
  std::optional<Picture> next();

 private:
  std::FILE* stream_;
  Size size_;
  PixelFormat format_;
  std::vector<std::uint8_t> frame_;
};

}  // namespace netc
