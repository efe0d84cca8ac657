#include "netc/picture_input.h"

#include <algorithm>

#include "api/image_settings.h"
#include "image/picture_file.h"

namespace netc {
namespace {

Raster<std::uint8_t> checked_raster(const Pixels& pixels) {
  within({"<pixels>"}, [&] { check_size(pixels.data == nullptr ? Size() : Size{pixels.width, pixels.height}); });
  const Index channels = pixels.color == ColorMode::kGray ? 1 : 3;
  const Index used_bytes = pixels.width * channels;
  const Index row_bytes = pixels.row_bytes == 0 ? used_bytes : pixels.row_bytes;
  if (row_bytes < used_bytes)
    fail(ErrorKind::kInput, "the pixels' rows take {} bytes, but lie {} apart", used_bytes, row_bytes);
  return {pixels.data, {pixels.width, pixels.height}, channels, row_bytes};
}

Picture picture_from(const Raster<std::uint8_t>& raster, ColorMode order) {
  Picture picture(raster.size, raster.channels);
  const Index row_bytes = raster.size.width * raster.channels;
  for (Index y = 0; y < raster.size.height; ++y) {
    std::uint8_t* row = picture.at(0, y);
    std::copy_n(raster.row(y), row_bytes, row);
    for (Index x = 0; order == ColorMode::kBgr && x < row_bytes; x += 3) std::swap(row[x], row[x + 2]);
  }
  return picture;
}

}  // namespace

PictureInput::PictureInput(const Model& model, std::string_view input)
    : preprocessor_(std::make_shared<const Preprocessor>(preprocessor_for(
          model, input.empty() ? first_picture_input(model.inputs()) : input_index(model.inputs(), input)))) {
  require_stills(*preprocessor_);
}

Tensor PictureInput::from_file(const std::filesystem::path& path) const {
  return tensor_for(*preprocessor_, read_picture(path, preprocessor_->channels()));
}

Tensor PictureInput::from_pixels(const Pixels& pixels) const {
  const Raster<std::uint8_t> raster = checked_raster(pixels);
  if (const Index wanted = preprocessor_->channels(); raster.channels != wanted) {
    return tensor_for(*preprocessor_, with_channels(picture_from(raster, pixels.color), wanted));
  }
  Tensor tensor = Tensor::uninitialized(preprocessor_->shape_for(raster.size));
  preprocessor_->write(raster, pixels.color, tensor.writable());
  return tensor;
}

}  // namespace netc
