#include "api/tensor_files.h"

#include <algorithm>
#include <random>

#include "api/file_kind.h"
#include "base/file.h"
#include "data/npy.h"
#include "data/raw.h"

namespace netc {
namespace {

namespace fs = std::filesystem;

// Throws if it is neither that nor a .npy file.
bool is_raw(const fs::path& path) {
  const FileKind kind = kind_of(path);
  if (kind == FileKind::kTensor) return lower_extension(path) == ".bin" && !is_npy(FileBytes::start_of(path).bytes());
  const std::string_view cause = is_model(kind)             ? "this is a model, not an input"
                                 : kind == FileKind::kImage ? "this is an image, not a tensor"
                                                            : "this is no known kind of input";
  throw Error(ErrorKind::kInput,
              diagnose("{}; give {}a .npy file, or raw float32 values in a .bin file", cause,
                       kind == FileKind::kImage ? "" : "a JPEG or PNG image, "),
              {path});
}

bool has_channels_last(const Shape& shape, AxisOrder order) {
  return order == AxisOrder::kChannelsLast && shape.size() >= 4;
}

Shape fit_shape(Shape stored, const Shape& declared, AxisOrder order) {
  const bool last = order == AxisOrder::kChannelsLast;
  const std::size_t rank = declared == Shape{0} ? (last ? 4 : 0) : declared.size();  // {0} stands for no size at all.
  if (declared.size() == 4 && declared[1] == 1 && stored.size() == 2)
    stored.insert(last ? stored.end() : stored.begin(), 1);
  if (stored.size() + 1 == rank) stored.insert(stored.begin(), 1);
  if (has_channels_last(stored, order)) std::rotate(stored.begin() + 1, stored.end() - 1, stored.end());
  return stored;
}

// Whether it has the declared channels last. A layer that flattens its input would take that without complaint.
bool is_declared_with_channels_last(Shape shape, const Shape& declared) {
  if (shape.size() < 4 || shape.size() != declared.size() || shape[1] == declared[1] || shape.back() == 1) return false;
  std::rotate(shape.begin() + 1, shape.end() - 1, shape.end());
  return std::equal(shape.begin() + 1, shape.end(), declared.begin() + 1);
}

}  // namespace

std::optional<Shape> own_shape(const fs::path& path, const InputInfo& input, AxisOrder order) {
  return is_raw(path) ? std::nullopt : std::optional(input_shape(path, input, order));
}

Shape input_shape(const fs::path& path, const InputInfo& input, AxisOrder order) {
  if (is_raw(path)) return raw_shape(path, input.shape);
  Shape shape = fit_shape(npy_shape(path), input.shape, order);
  if (order == AxisOrder::kUnstated && is_declared_with_channels_last(shape, input.shape)) {
    throw Error(ErrorKind::kInput,
                fmt::format("it is {}, and the input '{}' is {}{}", to_string(shape), input.name,
                            to_string(input.shape), axis_order_advice(shape, input, order)),
                {path});
  }
  return shape;
}

Tensor move_channels_first(const Tensor& stored) {
  Shape shape = stored.shape();
  std::rotate(shape.begin() + 1, shape.end() - 1, shape.end());
  const Index channels = shape[1];
  const Index area = element_count(shape, 2, std::ssize(shape));
  Tensor tensor = Tensor::uninitialized(shape);
  float* out = tensor.writable().data();
  for (Index start = 0; start < stored.size(); start += channels * area) {
    for (Index c = 0; c < channels; ++c) {
      for (Index i = 0; i < area; ++i) *out++ = stored.data()[start + i * channels + c];
    }
  }
  return tensor;
}

Tensor read_input(const fs::path& path, const InputInfo& input, AxisOrder order) {
  Shape shape = input_shape(path, input, order);
  if (has_channels_last(shape, order)) std::rotate(shape.begin() + 1, shape.begin() + 2, shape.end());
  const Tensor stored = (is_raw(path) ? read_raw(path, input.shape) : read_npy(path)).reshaped(shape);
  return has_channels_last(shape, order) ? move_channels_first(stored) : stored;
}

std::string axis_order_advice(const Shape& shape, const InputInfo& input, AxisOrder order) {
  if (shape.size() < 4 || shape.size() != input.shape.size() || shape[1] == input.shape[1]) return {};
  if (order == AxisOrder::kChannelsLast) {
    return shape[2] == input.shape[1] ? "; the file seems to have its channels first, so leave out --layout=nhwc" : "";
  }
  return shape.back() == input.shape[1] ? "; the file seems to have its channels last, so add --layout=nhwc" : "";
}

Tensor random_input(const InputInfo& input, unsigned seed) {
  Tensor tensor = Tensor::uninitialized(input.shape);
  std::mt19937 bits(seed);  // The standard fixes its sequence, but not that of the distributions.
  for (float& value : tensor.writable()) value = static_cast<float>(bits() >> 8U) * 0x1p-24F;
  return tensor;
}

Paths add_output_files(FileSet& files, const fs::path& folder, const std::vector<OutputInfo>& outputs,
                       std::span<const Tensor> tensors, const Paths& sources) {
  Paths paths = map_each(outputs, [&](const OutputInfo& output) { return folder / npy_file_name(output.name); });
  refuse_to_overwrite(paths, sources);
  make_folders(folder);
  for (std::size_t i = 0; i < paths.size(); ++i) add_npy(files, paths[i], tensors[i]);
  return paths;
}

}  // namespace netc
