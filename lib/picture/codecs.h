#pragma once

#include <string>
#include <string_view>

#include "picture/picture.h"

namespace netc {

inline constexpr std::string_view kExifPrefix{"Exif\0\0", 6};

struct StoredPicture {
  Picture picture;
  std::string exif;  // Empty, or from kExifPrefix on.
};

// A colour JPEG holds its grey as a channel, so asking for that spares decoding the others.
StoredPicture decode_jpeg(std::string_view bytes, bool gray);
StoredPicture decode_png(std::string_view bytes);

}  // namespace netc
