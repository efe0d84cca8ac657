#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/file.h"
#include "image/picture.h"

// JPEG and PNG files, read as OpenCV's imread reads them: upright, in 8 bits, and without their alpha.
namespace netc {

// Whether the bytes start as one of the two does.
bool is_picture(std::string_view bytes);

// A private copy. A file that does not start as a picture is refused unread, by an error that does not name it.
FileBytes open_picture(const std::filesystem::path& path);

// `channels` is 1, 3, or 0 for what the file has. Throws if it is damaged, and never gives part of a picture.
Picture read_picture(const std::filesystem::path& path, Index channels = 0);
Picture decode_picture(std::string_view bytes, Index channels = 0);

std::string encode_png(const Picture& picture);

}  // namespace netc
