#include "inputs.h"

#include "api/file_kind.h"
#include "api/image_settings.h"
#include "image/picture_file.h"

namespace netc::app {

InputFiles::InputFiles(const Model& model, Paths paths, AxisOrder order)
    : inputs_(model.inputs()), paths_(std::move(paths)), order_(order) {
  for (std::size_t i = 0; i < paths_.size(); ++i) {
    if (!inputs_[i].needed || paths_[i].empty() || kind_of(paths_[i]) != FileKind::kPicture) continue;
    const Preprocessor preprocessor = within({paths_[i]}, [&] { return preprocessor_for(model, i); });
    require_stills(preprocessor);
    pictures_.emplace(i, GivenPicture{preprocessor, read_picture(paths_[i], preprocessor.channels())});
  }
}

std::vector<PictureReport> InputFiles::pictures() const {
  std::vector<PictureReport> reports;
  reports.reserve(pictures_.size());
  for (const auto& [input, given] : pictures_) {
    reports.push_back({inputs_[input].name, paths_[input], given.picture.size, given.preprocessor.describe()});
  }
  return reports;
}

const Preprocessor* InputFiles::preprocessor() const {
  return pictures_.empty() ? nullptr : &pictures_.begin()->second.preprocessor;
}

std::optional<Placement> InputFiles::placement() const {
  if (pictures_.empty()) return std::nullopt;
  return preprocessor()->place(pictures_.begin()->second.picture.size);
}

void InputFiles::require_all() const {
  for (std::size_t i = 0; i < paths_.size(); ++i) {
    if (!inputs_[i].needed || !paths_[i].empty()) continue;
    fail(ErrorKind::kInput,
         "no file was given for the input '{}' ({}); give a picture, .npy or .bin file for each input, choose outputs "
         "that do not need it with --output-blob, or give none "
         "and use --repeat or --profile to time the net on random values",
         inputs_[i].name, to_string(inputs_[i].shape));
  }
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
    if (const auto given = pictures_.find(i); given != pictures_.end()) {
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
  const auto given = pictures_.find(input);
  if (given == pictures_.end()) return read_input(paths_[input], port, order_);
  const auto& [preprocessor, picture] = given->second;
  return tensor_for(preprocessor, picture);
}

std::optional<Shape> suggested_shape(const std::filesystem::path& path, const InputInfo& input, AxisOrder order,
                                     std::optional<ColorMode> color) {
  if (kind_of(path) != FileKind::kPicture) return own_shape(path, input, order);
  const bool has_axes = input.shape.size() == 4;
  if (has_axes && input.shape[2] * input.shape[3] > 1) return std::nullopt;  // The picture would be resized to that.
  const Picture picture = read_picture(path);
  const Index channels = color ? (color == ColorMode::kGray ? 1 : 3) : picture.channels;
  return Shape{1, has_axes ? input.shape[1] : channels, picture.size.height, picture.size.width};
}

}  // namespace netc::app
