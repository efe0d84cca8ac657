#pragma once

#include "api/tensor_files.h"

namespace netc {

// For an input of a backward pass. The file may differ from it by axes of size 1.
Tensor read_top_diff(const std::filesystem::path& path, const InputInfo& blob, AxisOrder order);

// As add_output_files, for the outputs that are gradients. They go to the subfolder diff.
Paths add_gradient_files(FileSet& files, const std::filesystem::path& folder, std::vector<OutputInfo> gradients,
                         std::span<const Tensor> tensors, const Paths& sources);

}  // namespace netc
