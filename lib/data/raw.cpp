#include "data/raw.h"

#include "base/error.h"
#include "base/file.h"

namespace netc {
namespace {

Shape shape_for(Index bytes, Shape shape) {
  const Index whole = element_count(shape) * Index{sizeof(float)};
  if (bytes == whole) return shape;
  if (shape.empty()) fail(ErrorKind::kInput, "it has {} bytes, but the input is one float32 value of 4 bytes", bytes);
  const Index item = element_count(shape, 1, std::ssize(shape)) * Index{sizeof(float)};
  if (bytes == 0 || item == 0 || bytes % item != 0) {
    fail(ErrorKind::kInput,
         "it has {} bytes, but the input {} takes float32 items of {} bytes each; for another size, use a .npy file",
         bytes, to_string(shape), item);
  }
  shape[0] = bytes / item;
  check_shape(shape);
  return shape;
}

}  // namespace

Tensor read_raw(const std::filesystem::path& path, const Shape& declared) {
  const FileBytes file(path);
  const Shape shape = within({path}, [&] { return shape_for(std::ssize(file.bytes()), declared); });
  return Tensor::view(shape, reinterpret_cast<const float*>(file.bytes().data()), file.owner());
}

Shape raw_shape(const std::filesystem::path& path, const Shape& declared) {
  return within({path},
                [&] { return shape_for(static_cast<Index>(FileBytes::start_of(path, 0).file_size()), declared); });
}

}  // namespace netc
