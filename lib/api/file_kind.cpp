#include "api/file_kind.h"

#include <algorithm>
#include <array>

#include "base/file.h"
#include "data/npy.h"
#include "format/netc_file.h"
#include "image/picture_file.h"

namespace netc {
namespace {

namespace fs = std::filesystem;

// Only JPEG and PNG can be read. The others are known so that they get a message, and are not passed over in a folder.
constexpr auto kImageExtensions = std::to_array<std::string_view>(
    {".jpg",  ".jpeg", ".jpe", ".jfif", ".png", ".arw", ".avif", ".bmp", ".cr2", ".dng", ".exr",  ".gif", ".heic",
     ".heif", ".jp2",  ".jxl", ".nef",  ".pbm", ".pgm", ".pnm",  ".ppm", ".tga", ".tif", ".tiff", ".webp"});

}  // namespace

FileKind kind_by_name(const fs::path& path) {
  const std::string extension = lower_extension(path);
  if (extension == ".npy" || extension == ".bin") return FileKind::kTensor;
  if (std::ranges::count(kImageExtensions, extension) > 0) return FileKind::kImage;
  return recognize_name(path).kind;
}

FileKind kind_of(const fs::path& path) {
  const FileBytes file = FileBytes::start_of(path);
  if (is_netc(file.bytes())) return FileKind::kNetc;
  if (is_npy(file.bytes())) return FileKind::kTensor;
  // Raw floats have no signature, and may by chance look like anything.
  const FileKind named = kind_by_name(path);
  if (named == FileKind::kTensor || named == FileKind::kImage) return named;
  if (is_picture(file.bytes())) return FileKind::kImage;
  // These two go to the net's reader, which says what to name instead.
  const FileKind kind = recognize_file(path).kind;
  return kind == FileKind::kSolver || kind == FileKind::kLabelMap ? FileKind::kNet : kind;
}

bool is_model(FileKind kind) {
  return kind == FileKind::kNet || kind == FileKind::kWeights || kind == FileKind::kWholeModel ||
         kind == FileKind::kNetc;
}

}  // namespace netc
