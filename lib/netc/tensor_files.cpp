#include "netc/tensor_files.h"

#include <random>

#include "base/file.h"
#include "data/npy.h"
#include "data/raw.h"
#include "netc/file_kind.h"

namespace netc {
namespace {

namespace fs = std::filesystem;

// Throws if it is neither that nor a .npy file.
bool is_raw(const fs::path& path) {
  const FileKind kind = kind_of(path);
  if (kind == FileKind::kTensor) return lower_extension(path) == ".bin" && !is_npy(MappedFile(path).bytes());
  const std::string_view cause = is_model(kind)               ? "this is a model, not an input"
                                 : kind == FileKind::kPicture ? "this version does not read pictures"
                                                              : "this is no known kind of input";
  throw Error(ErrorKind::kInput, fmt::format("{}; give a .npy file, or raw float32 values in a .bin file", cause),
              {path});
}

}  // namespace

std::optional<Shape> own_shape(const fs::path& path) {
  return is_raw(path) ? std::nullopt : std::optional(npy_shape(path));
}

Shape input_shape(const fs::path& path, const InputInfo& input) {
  return is_raw(path) ? raw_shape(path, input.shape) : npy_shape(path);
}

Tensor read_input(const fs::path& path, const InputInfo& input) {
  return is_raw(path) ? read_raw(path, input.shape) : read_npy(path);
}

Tensor random_input(const InputInfo& input, unsigned seed) {
  Tensor tensor = Tensor::uninitialized(input.shape);
  std::mt19937 bits(seed);  // The standard fixes its sequence, but not that of the distributions.
  for (float& value : tensor.writable()) value = static_cast<float>(bits() >> 8U) * 0x1p-24F;
  return tensor;
}

Paths write_outputs(const fs::path& folder, const std::vector<OutputInfo>& outputs, std::span<const Tensor> tensors,
                    const Paths& sources) {
  Paths paths;
  for (const OutputInfo& output : outputs) {
    paths.push_back(folder / npy_file_name(output.name));
    refuse_to_overwrite(paths.back(), sources);
  }
  make_folders(folder);
  for (std::size_t i = 0; i < paths.size(); ++i) write_npy(paths[i], tensors[i]);
  return paths;
}

}  // namespace netc
