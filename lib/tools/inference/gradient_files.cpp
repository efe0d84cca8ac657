#include "inference/gradient_files.h"

#include <set>

#include "api/gradients.h"

namespace netc {

Tensor read_top_diff(const std::filesystem::path& path, const InputInfo& blob, AxisOrder order) {
  const Tensor diff = read_input(path, blob, order);
  const auto without_ones = [](Shape shape) {
    std::erase(shape, 1);
    return shape;
  };
  if (without_ones(diff.shape()) == without_ones(blob.shape)) return diff.reshaped(blob.shape);
  throw Error(ErrorKind::kInput,
              fmt::format("it is {}, and the blob '{}' is {}; give a gradient of the blob's shape",
                          to_string(diff.shape()), blob.name, to_string(blob.shape)),
              {path});
}

Paths add_gradient_files(FileSet& files, const std::filesystem::path& folder, std::vector<OutputInfo> gradients,
                         std::span<const Tensor> tensors, const Paths& sources) {
  std::set<std::string> names;
  for (OutputInfo& gradient : gradients) {
    gradient.name.erase(0, kDiffPrefix.size());
    if (!names.insert(gradient.name).second) {
      fail(ErrorKind::kModel, "two gradients would be written as '{}'; give each layer a name of its own",
           gradient.name);
    }
  }
  return add_output_files(files, folder / kDiffPrefix, gradients, tensors, sources);
}

}  // namespace netc
