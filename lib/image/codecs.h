#pragma once

#include <string>
#include <string_view>

#include "image/picture.h"

namespace netc {

inline constexpr std::string_view kExifPrefix{"Exif\0\0", 6};

struct StoredPicture {
  Picture picture;
  std::string exif;  // Empty, or from kExifPrefix on.
};

// With `gray`, a colour file gives its grey where the codec has a rule of its own for that.
StoredPicture decode_jpeg(std::string_view bytes, bool gray);
StoredPicture decode_png(std::string_view bytes, bool gray);

}  // namespace netc
