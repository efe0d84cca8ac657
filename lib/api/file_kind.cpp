#include "api/file_kind.h"

#include <array>
#include <utility>

#include "base/file.h"
#include "data/npy.h"
#include "format/netc_file.h"
#include "image/picture_file.h"

namespace netc {
namespace {

namespace fs = std::filesystem;

constexpr auto kExtensions = std::to_array<std::pair<std::string_view, FileKind>>({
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

}  // namespace

FileKind kind_by_name(const fs::path& path) {
  const std::string extension = lower_extension(path);
  for (const auto& [known, kind] : kExtensions) {
    if (extension == known) return kind;
  }
  return recognize_name(path).kind;
}

FileKind kind_of(const fs::path& path) {
  const FileBytes file = FileBytes::start_of(path);
  if (is_netc(file.bytes())) return FileKind::kNetc;
  if (is_npy(file.bytes())) return FileKind::kTensor;
  // Raw floats have no signature, and may by chance look like anything.
  const FileKind named = kind_by_name(path);
  if (named == FileKind::kTensor || named == FileKind::kPicture) return named;
  if (is_picture(file.bytes())) return FileKind::kPicture;
  // These two go to the net's reader, which says what to name instead.
  const FileKind kind = recognize_file(path).kind;
  return kind == FileKind::kSolver || kind == FileKind::kLabelMap ? FileKind::kNet : kind;
}

bool is_model(FileKind kind) {
  return kind == FileKind::kNet || kind == FileKind::kWeights || kind == FileKind::kWholeModel ||
         kind == FileKind::kNetc;
}

}  // namespace netc
