#include "netc/tensor_files.h"

#include <random>

#include "base/file.h"
#include "data/npy.h"
#include "data/raw.h"
#include "netc/file_kind.h"

namespace netc {
namespace {

namespace fs = std::filesystem;

Tensor read_tensor(const fs::path& path, const Shape& declared) {
  constexpr std::string_view kRemedy = "give a .npy file, or raw float32 values in a .bin file";
  const FileKind kind = kind_of(path);
  if (is_model(kind)) fail(ErrorKind::kInput, "this is a model, not an input; the model comes first, then its inputs");
  if (kind == FileKind::kPicture) fail(ErrorKind::kInput, "this version does not read pictures; {}", kRemedy);
  if (kind != FileKind::kTensor) fail(ErrorKind::kInput, "this is no kind of input that is known; {}", kRemedy);
  const bool raw = lower_extension(path) == ".bin" && !is_npy(MappedFile(path).bytes());
  return raw ? read_raw(path, declared) : read_npy(path);
}

}  // namespace

Tensor read_input(const fs::path& path, const InputInfo& input) {
  return within({path}, [&] { return read_tensor(path, input.shape); });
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
