#include "picture/raw_video.h"

#include <cerrno>
#include <system_error>

#include "base/error.h"
#include "data/preprocessing.h"

namespace netc {
namespace {

Size chroma_size(Size size) { return {ceil_div(size.width, 2), ceil_div(size.height, 2)}; }

Index frame_bytes(Size size, PixelFormat format) {
  check_size(size);
  if (format == PixelFormat::kYuv420p) return size.area() + 2 * chroma_size(size).area();
  return size.area() * (format == PixelFormat::kGray ? 1 : 3);
}

// BT.601 in video's range, with 16 bits of fraction. ffmpeg assumes the same of frames that say nothing.
void convert_yuv(const std::uint8_t* luma, Picture& picture) {
  const Size chroma = chroma_size(picture.size);
  const std::uint8_t* blue = luma + picture.size.area();
  const std::uint8_t* red = blue + chroma.area();
  std::uint8_t* out = picture.bytes.data();
  for (Index y = 0; y < picture.size.height; ++y) {
    for (Index x = 0; x < picture.size.width; ++x) {
      const int light = 76309 * (*luma++ - 16) + (1 << 15);
      const int u = blue[y / 2 * chroma.width + x / 2] - 128;
      const int v = red[y / 2 * chroma.width + x / 2] - 128;
      for (const int tint : {104597 * v, -25675 * u - 53279 * v, 132201 * u}) {
        *out++ = std::clamp((light + tint) >> 16, 0, 255);
      }
    }
  }
}

}  // namespace

RawVideo::RawVideo(std::FILE* stream, Size size, PixelFormat format)
    : stream_(stream), size_(size), format_(format), frame_(frame_bytes(size, format)) {}

std::optional<Picture> RawVideo::next() {
  const std::size_t count = std::fread(frame_.data(), 1, frame_.size(), stream_);
  if (std::ferror(stream_) != 0) {
    fail(ErrorKind::kFile, "cannot read the video: {}", std::generic_category().message(errno));
  }
  if (count == 0) return std::nullopt;
  if (count < frame_.size()) {
    fail(ErrorKind::kInput,
         "the video ends {} bytes into a frame of {}; check that its frames are {}x{} and {}, or else it is cut off",
         count, frame_.size(), size_.width, size_.height, spelling(format_));
  }
  Picture picture(size_, format_ == PixelFormat::kGray ? 1 : 3);
  if (format_ == PixelFormat::kYuv420p) {
    convert_yuv(frame_.data(), picture);
    return picture;
  }
  picture.bytes = frame_;
  if (format_ == PixelFormat::kBgr24) {
    for (std::size_t i = 0; i < frame_.size(); i += 3) std::swap(picture.bytes[i], picture.bytes[i + 2]);
  }
  return picture;
}

}  // namespace netc
