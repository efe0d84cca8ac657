#pragma once

#include <filesystem>

#include "base/tensor.h"

namespace netc {

// Little-endian float32 without a header: as many values as `declared` holds, or any whole number of its items
// (all axes but the first). The result's first axis is that number.
Tensor read_raw(const std::filesystem::path& path, const Shape& declared);

// The shape that read_raw would give, without reading the values.
Shape raw_shape(const std::filesystem::path& path, const Shape& declared);

}  // namespace netc
