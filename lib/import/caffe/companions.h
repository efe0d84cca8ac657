#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "graph/graph.h"

// What Caffe's files say about pictures and classes, beside the net itself.
namespace netc::caffe {

// What a data layer does to each picture. Sizes that it does not give are 0.
struct Transformation {
  std::vector<float> mean_values;
  std::string mean_file;
  float scale = 1;
  Index channels = 0;
  Index crop_width = 0;
  Index crop_height = 0;
  Index new_width = 0;  // Before cropping.
  Index new_height = 0;
  bool reads_picture_files = false;  // As they are, and not from a database of prepared ones.

  bool crops() const { return crop_width > 0 && crop_height > 0; }
  bool operator==(const Transformation&) const = default;
};

// Of the layer that gives this input or, failing that, of SSD's DetectionOutput, which holds a copy in order to undo
// it.
Transformation transformation_of(const std::vector<SourceLayer>& layers, const std::string& input);

// A .binaryproto file: one blob, in its own shape.
Tensor read_blob_file(const std::filesystem::path& path);

// Whether the file holds SSD's `item { label: 1 display_name: "cat" }` blocks.
bool is_label_map(const std::filesystem::path& path);

// The names by label. A label that no item has gets an empty one.
std::vector<std::string> read_label_map(const std::filesystem::path& path);

}  // namespace netc::caffe
