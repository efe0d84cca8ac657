#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/tensor.h"

// The files of means and labels that come with Caffe's nets.
namespace netc::caffe {

// A .binaryproto file: one blob, in its own shape.
Tensor read_blob_file(const std::filesystem::path& path);

// Whether the file holds SSD's `item { label: 1 display_name: "cat" }` blocks.
bool is_label_map(const std::filesystem::path& path);

// The names by label. A label that no item has gets an empty one.
std::vector<std::string> read_label_map(const std::filesystem::path& path);

}  // namespace netc::caffe
