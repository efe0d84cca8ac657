#include "image/raw_video.h"

#include <cerrno>
#include <system_error>

#include "base/error.h"
#include "data/preprocessing.h"

namespace netc {
namespace {

Size chroma_size(Size size) { return {ceil_div(size.width, 2), ceil_div(size.height, 2)}; }

bool is_yuv(PixelFormat format) { return format == PixelFormat::kYuv420p || format == PixelFormat::kYuvj420p; }

ColorRange range_of(PixelFormat format, std::optional<ColorRange> stated) {
  if (format == PixelFormat::kYuv420p && !stated) {
    fail(ErrorKind::kUsage,
         "yuv420p does not say its range; add --color-range=tv (16 to 235) or --color-range=pc (0 to 255), as ffprobe "
         "gives it, or have ffmpeg write rgb24");
  }
  if (format != PixelFormat::kYuv420p && stated == ColorRange::kTv)
    fail(ErrorKind::kUsage, "{} is read as 0 to 255; leave out --color-range=tv", spelling(format));
  return stated.value_or(ColorRange::kPc);
}

Index frame_bytes(Size size, PixelFormat format) {
  check_size(size);
  if (is_yuv(format)) return size.area() + 2 * chroma_size(size).area();
  return size.area() * (format == PixelFormat::kGray ? 1 : 3);
}

// BT.601's, with 16 bits of fraction.
struct YuvFactors {
  int black, light, red_v, green_u, green_v, blue_u;
};
constexpr YuvFactors kTvFactors{16, 76309, 104597, -25675, -53279, 132201};
constexpr YuvFactors kPcFactors{0, 65536, 91881, -22553, -46802, 116130};

void convert_yuv(const std::uint8_t* luma, YuvFactors factors, Picture& picture) {
  const Size chroma = chroma_size(picture.size);
  const std::uint8_t* blue = luma + picture.size.area();
  const std::uint8_t* red = blue + chroma.area();
  std::uint8_t* out = picture.bytes.data();
  for (Index y = 0; y < picture.size.height; ++y) {
    for (Index x = 0; x < picture.size.width; ++x) {
      const int light = factors.light * (*luma++ - factors.black) + (1 << 15);
      const int u = blue[y / 2 * chroma.width + x / 2] - 128;
      const int v = red[y / 2 * chroma.width + x / 2] - 128;
      for (const int tint : {factors.red_v * v, factors.green_u * u + factors.green_v * v, factors.blue_u * u}) {
        *out++ = std::clamp((light + tint) >> 16, 0, 255);
      }
    }
  }
}

}  // namespace

RawVideo::RawVideo(std::FILE* stream, Size size, PixelFormat format, std::optional<ColorRange> range)
    : stream_(stream),
      size_(size),
      format_(format),
      range_(range_of(format, range)),
      frame_(frame_bytes(size, format)) {}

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
  if (is_yuv(format_)) {
    convert_yuv(frame_.data(), range_ == ColorRange::kTv ? kTvFactors : kPcFactors, picture);
    return picture;
  }
  picture.bytes = frame_;
  if (format_ == PixelFormat::kBgr24) {
    for (std::size_t i = 0; i < frame_.size(); i += 3) std::swap(picture.bytes[i], picture.bytes[i + 2]);
  }
  return picture;
}

}  // namespace netc
