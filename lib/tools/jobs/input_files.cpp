#include "jobs/input_files.h"

#include "api/file_kind.h"
#include "api/image_settings.h"
#include "image/picture_file.h"

namespace netc {

InputFiles::InputFiles(const Model& model, Paths paths, AxisOrder order)
    : inputs_(model.inputs()), paths_(std::move(paths)), order_(order) {
  for (std::size_t i = 0; i < paths_.size(); ++i) {
    if (!inputs_[i].needed || paths_[i].empty() || kind_of(paths_[i]) != FileKind::kPicture) continue;
    const Preprocessor preprocessor = within({paths_[i]}, [&] { return preprocessor_for(model, i); });
    require_stills(preprocessor);
    images_.emplace(i, GivenImage{preprocessor, read_picture(paths_[i], preprocessor.channels())});
  }
}

std::vector<ImageInput> InputFiles::images() const {
  std::vector<ImageInput> reports;
  reports.reserve(images_.size());
  for (const auto& [input, given] : images_) {
    reports.push_back({inputs_[input].name, paths_[input], given.picture.size, given.preprocessor.describe()});
  }
  return reports;
}

const Preprocessor* InputFiles::preprocessor() const {
  return images_.empty() ? nullptr : &images_.begin()->second.preprocessor;
}

std::optional<Placement> InputFiles::placement() const {
  if (images_.empty()) return std::nullopt;
  return preprocessor()->place(images_.begin()->second.picture.size);
}

std::vector<Tensor> InputFiles::load() const {
  std::vector<Tensor> tensors;
  for (std::size_t i = 0; i < paths_.size(); ++i) tensors.push_back(load(i));
  return tensors;
}

// An input that is not needed stays at its declared shape, whatever was given.
std::vector<Shape> InputFiles::plan(const Session& session) const {
  std::vector<Shape> shapes = declared_shapes(inputs_);
  std::vector<std::string> resized;
  std::string advice;
  for (std::size_t i = 0; i < paths_.size(); ++i) {
    if (const auto given = images_.find(i); given != images_.end()) {
      shapes[i] = given->second.preprocessor.shape_for(given->second.picture.size);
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

Tensor InputFiles::load(std::size_t input) const {
  const InputInfo& port = inputs_[input];
  if (!port.needed) return Tensor::shape_only(port.shape);
  if (paths_[input].empty()) return random_input(port, input);
  const auto given = images_.find(input);
  if (given == images_.end()) return read_input(paths_[input], port, order_);
  const auto& [preprocessor, picture] = given->second;
  return tensor_for(preprocessor, picture);
}

std::optional<Shape> suggested_shape(const std::filesystem::path& path, const InputInfo& input, AxisOrder order,
                                     std::optional<ColorMode> color) {
  if (kind_of(path) != FileKind::kPicture) return own_shape(path, input, order);
  const bool has_axes = input.shape.size() == 4;
  if (has_axes && input.shape[2] * input.shape[3] > 1) return std::nullopt;  // The image would be resized to that.
  const Picture picture = read_picture(path);
  const Index channels = color ? (color == ColorMode::kGray ? 1 : 3) : picture.channels;
  return Shape{1, has_axes ? input.shape[1] : channels, picture.size.height, picture.size.width};
}

}  // namespace netc
