#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/file_set.h"
#include "base/tensor.h"

// NumPy's array files, in versions 1 to 3.
namespace netc {

// Whether the bytes start as a .npy file does.
bool is_npy(std::string_view bytes);

// Floats, integers and booleans of any width, in either byte order and in C or Fortran order, become float32.
Tensor read_npy(const std::filesystem::path& path);
Tensor parse_npy(std::string_view bytes);

// The shape that read_npy would give, without reading the values.
Shape npy_shape(const std::filesystem::path& path);

// Atomic. Little-endian float32 in C order.
void write_npy(const std::filesystem::path& path, const Tensor& tensor);
void add_npy(FileSet& files, const std::filesystem::path& path, const Tensor& tensor);

// "conv1%2F3x3.npy" for "conv1/3x3". Different blobs get different names, and none leads out of its folder.
std::string npy_file_name(std::string_view blob);

}  // namespace netc
