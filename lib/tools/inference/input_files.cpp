#include "inference/input_files.h"

#include <algorithm>

#include "api/file_kind.h"
#include "api/image_settings.h"
#include "image/picture_file.h"

namespace netc {

InputFiles::InputFiles(const Model& model, Paths paths, AxisOrder order)
    : inputs_(model.inputs()), paths_(std::move(paths)), order_(order) {
  for (std::size_t i = 0; i < paths_.size(); ++i) {
    if (!inputs_[i].needed || paths_[i].empty() || kind_of(paths_[i]) != FileKind::kImage) continue;
    const Preprocessor preprocessor = within({paths_[i]}, [&] { return preprocessor_for(model, i); });
    require_stills(preprocessor);
    images_.push_back({inputs_[i].name, paths_[i], preprocessor, read_picture(paths_[i], preprocessor.channels())});
  }
}

const ImageInput* InputFiles::image_for(std::size_t input) const {
  const auto found = std::ranges::find(images_, inputs_[input].name, &ImageInput::input);
  return found == images_.end() ? nullptr : &*found;
}

// An input that is not needed stays at its declared shape, whatever was given.
std::vector<Shape> InputFiles::plan(const Session& session) const {
  std::vector<Shape> shapes = declared_shapes(inputs_);
  std::vector<std::string> resized;
  std::string advice;
  for (std::size_t i = 0; i < paths_.size(); ++i) {
    if (const ImageInput* image = image_for(i)) {
      shapes[i] = image->preprocessor.shape_for(image->picture.size);
    } else if (inputs_[i].needed && !paths_[i].empty()) {
      shapes[i] = input_shape(paths_[i], inputs_[i], order_);
      if (advice.empty()) advice = axis_order_advice(shapes[i], inputs_[i], order_);
    }
    if (shapes[i] != inputs_[i].shape) resized.push_back(paths_[i]);
  }
  try {
    return session.prepare(shapes);
  } catch (const Error& error) {
    throw Error(error.kind(), error.diagnostic().message(as_flag) + advice, error.location())
        .within({fmt::format("{}", fmt::join(resized, ", "))});
  }
}

std::vector<Tensor> InputFiles::load() const {
  const auto load_one = [&](std::size_t i) {
    if (!inputs_[i].needed) return Tensor::shape_only(inputs_[i].shape);
    if (const ImageInput* image = image_for(i)) return tensor_for(image->preprocessor, image->picture);
    return paths_[i].empty() ? random_input(inputs_[i], i) : read_input(paths_[i], inputs_[i], order_);
  };
  std::vector<Tensor> tensors(paths_.size());
  for (std::size_t i = 0; i < tensors.size(); ++i) tensors[i] = load_one(i);
  return tensors;
}

std::optional<Shape> suggested_shape(const std::filesystem::path& path, const InputInfo& input, AxisOrder order,
                                     std::optional<ColorMode> color) {
  if (kind_of(path) != FileKind::kImage) return own_shape(path, input, order);
  const bool has_axes = input.shape.size() == 4;
  if (has_axes && input.shape[2] * input.shape[3] > 1) return std::nullopt;  // The image would be resized to that.
  const Picture picture = read_picture(path);
  const Index channels = color ? (color == ColorMode::kGray ? 1 : 3) : picture.channels;
  return Shape{1, has_axes ? input.shape[1] : channels, picture.size.height, picture.size.width};
}

}  // namespace netc
