#include "api/file_kind.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "base/file.h"
#include "caffe/import.h"
#include "data/npy.h"
#include "format/netc_file.h"
#include "image/picture_file.h"

namespace netc {
namespace {

namespace fs = std::filesystem;

constexpr auto kExtensions = std::to_array<std::pair<std::string_view, FileKind>>({
    {".prototxt", FileKind::kPrototxt},
    {".caffemodel", FileKind::kCaffemodel},
    {".dnnmark", FileKind::kDnnMark},
    {".netc", FileKind::kNetc},
    {".npy", FileKind::kTensor},
    {".bin", FileKind::kTensor},
    {".jpg", FileKind::kPicture},
    {".jpeg", FileKind::kPicture},
    {".jpe", FileKind::kPicture},
    {".jfif", FileKind::kPicture},
    {".png", FileKind::kPicture},
    // These cannot be read, and are known so that they get a message, and are not passed over in a folder.
    {".arw", FileKind::kPicture},
    {".avif", FileKind::kPicture},
    {".bmp", FileKind::kPicture},
    {".cr2", FileKind::kPicture},
    {".dng", FileKind::kPicture},
    {".exr", FileKind::kPicture},
    {".gif", FileKind::kPicture},
    {".heic", FileKind::kPicture},
    {".heif", FileKind::kPicture},
    {".jp2", FileKind::kPicture},
    {".jxl", FileKind::kPicture},
    {".nef", FileKind::kPicture},
    {".pbm", FileKind::kPicture},
    {".pgm", FileKind::kPicture},
    {".pnm", FileKind::kPicture},
    {".ppm", FileKind::kPicture},
    {".tga", FileKind::kPicture},
    {".tif", FileKind::kPicture},
    {".tiff", FileKind::kPicture},
    {".webp", FileKind::kPicture},
});

fs::path without_txt(const fs::path& path) {
  return lower_extension(path) == ".txt" && lower_extension(path.stem()) == ".prototxt" ? path.stem() : path;
}

}  // namespace

std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return text;
}

std::string lower_extension(const fs::path& path) { return lower_case(path.extension()); }

FileKind kind_by_name(const fs::path& path) {
  const std::string extension = lower_extension(without_txt(path));
  for (const auto& [known, kind] : kExtensions) {
    if (extension == known) return kind;
  }
  return FileKind::kUnknown;
}

FileKind kind_of(const fs::path& path) {
  const FileBytes file = FileBytes::start_of(path);
  if (is_netc(file.bytes())) return FileKind::kNetc;
  if (is_npy(file.bytes())) return FileKind::kTensor;
  // Raw floats have no signature, and may by chance look like anything.
  const FileKind named = kind_by_name(path);
  if (named == FileKind::kTensor || named == FileKind::kPicture) return named;
  if (is_picture(file.bytes())) return FileKind::kPicture;
  switch (caffe::identify_file(path)) {
    case caffe::FileKind::kPrototxt:
    case caffe::FileKind::kSolver:
    case caffe::FileKind::kLabelMap:
      return FileKind::kPrototxt;
    case caffe::FileKind::kCaffemodel:
      return FileKind::kCaffemodel;
    case caffe::FileKind::kDnnMark:
      return FileKind::kDnnMark;
    case caffe::FileKind::kOther:
      break;
  }
  return named;
}

bool is_model(FileKind kind) {
  return kind == FileKind::kPrototxt || kind == FileKind::kCaffemodel || kind == FileKind::kDnnMark ||
         kind == FileKind::kNetc;
}

std::string model_stem(const fs::path& path) { return without_txt(path).stem(); }

}  // namespace netc
