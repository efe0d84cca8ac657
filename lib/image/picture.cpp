#include "image/picture.h"

#include <algorithm>

#include "base/available_memory.h"
#include "base/error.h"

namespace netc {

Picture::Picture(Size picture_size, Index channel_count) : size(picture_size), channels(channel_count) {
  check_size(size);
  require_memory(size.area() * channels, "its pixels");
  bytes.resize(size.area() * channels);
}

void check_size(Size size) {
  if (size.width < 1 || size.height < 1) fail(ErrorKind::kInput, "it has no pixels");
  if (size.width > kMaxPixels / size.height) {
    fail(ErrorKind::kInput, "at {}x{} it is past the limit of {} million pixels; make it smaller", size.width,
         size.height, kMaxPixels / 1'000'000);
  }
}

Picture with_channels(Picture picture, Index channels) {
  if (picture.channels == channels) return picture;
  Picture result(picture.size, channels);
  for (Index i = 0; i < picture.size.area(); ++i) {
    if (channels == 3) {
      std::fill_n(&result.bytes[3 * i], 3, picture.bytes[i]);
    } else {
      const std::uint8_t* rgb = &picture.bytes[3 * i];  // BT.601's weights, in 15 bits.
      result.bytes[i] = (9798 * rgb[0] + 19235 * rgb[1] + 3735 * rgb[2] + (1 << 14)) >> 15;
    }
  }
  return result;
}

}  // namespace netc
