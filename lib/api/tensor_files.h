#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "api/model_files.h"
#include "base/file_set.h"
#include "base/tensor.h"
#include "graph/ports.h"

namespace netc {

// The order of a file's axes, for inputs that have four or more. Unless it is stated it is Caffe's, but a file that is
// the input's shape with its channels last is then refused.
enum class AxisOrder { kUnstated, kChannelsFirst, kChannelsLast };

// A .npy file brings its own shape, in which the batch axis, and then a single channel's, may be left out.
// A .bin file holds raw floats: a whole number of the input's items.
Tensor read_input(const std::filesystem::path& path, const InputInfo& input, AxisOrder order = {});

// The shape that read_input would give, without reading the values.
Shape input_shape(const std::filesystem::path& path, const InputInfo& input, AxisOrder order = {});

// The same, but nothing for a .bin file, which tells only how many values it has.
std::optional<Shape> own_shape(const std::filesystem::path& path, const InputInfo& input, AxisOrder order = {});

// What to add to a message that the input cannot have this shape. Empty unless the other order would explain it.
std::string axis_order_advice(const Shape& shape, const InputInfo& input, AxisOrder order);

// Uniform from 0 up to 1 in the input's declared shape, and the same for the same seed on every machine.
Tensor random_input(const InputInfo& input, unsigned seed);

// Adds a .npy file for each output, makes the folder if need be, and returns the files' paths.
// Throws if one of them would replace one of `sources`.
Paths add_output_files(FileSet& files, const std::filesystem::path& folder, const std::vector<OutputInfo>& outputs,
                       std::span<const Tensor> tensors, const Paths& sources);

// From N x ... x C to N x C x ...
Tensor move_channels_first(const Tensor& stored);

}  // namespace netc
