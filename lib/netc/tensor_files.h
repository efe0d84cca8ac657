#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "base/tensor.h"
#include "netc/model_files.h"
#include "netc/ports.h"

namespace netc {

// A .npy file brings its own shape. A .bin file holds raw floats: a whole number of the input's items.
Tensor read_input(const std::filesystem::path& path, const InputInfo& input);

// That of a .npy file. A .bin file has none.
std::optional<Shape> own_shape(const std::filesystem::path& path);

// The shape that read_input would give, without reading the values.
Shape input_shape(const std::filesystem::path& path, const InputInfo& input);

// Uniform from 0 up to 1 in the input's declared shape, and the same for the same seed on every machine.
Tensor random_input(const InputInfo& input, unsigned seed);

// Writes a .npy file for each output, makes the folder if need be, and returns the files' paths.
// Writes nothing if one of them would replace one of `sources`.
Paths write_outputs(const std::filesystem::path& folder, const std::vector<OutputInfo>& outputs,
                    std::span<const Tensor> tensors, const Paths& sources = {});

}  // namespace netc
