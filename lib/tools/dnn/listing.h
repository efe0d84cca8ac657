#pragma once

#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <vector>

#include "netc/description.h"

// The layers that OpenCV makes of a model's, with the names that it gives them.
namespace netc::dnn_core {

using Names = std::vector<std::string>;

struct ListedLayer {
  std::string name;
  std::string type;
  SourceLayer source;
  // The library's names for the values, such as "conv1@0". OpenCV's steps that have none only keep the later ids.
  Names bottoms;
  Names tops;
  bool has_weights = false;  // Whether those under the source's name are its own.
  bool has_rows = false;     // Whether a blob of one axis is a row, and not a column.
};

// These leave out layer 0.
std::vector<ListedLayer> list_caffe_layers(std::span<const SourceLayer> sources, const Names& inputs);
std::vector<ListedLayer> list_darknet_layers(std::span<const SourceLayer> sources);

// The source's type for OpenCV's step that puts the channels last. Its top is the library's name for its bottom.
constexpr const char* kBeforeHead = "permute";

inline bool is_head(const SourceLayer& layer) { return layer.type == "yolo" || layer.type == "region"; }

// `path` is a JSON pointer, such as "/convolution_param/bias_term".
template <class Value>
Value parameter(const SourceLayer& layer, const std::string& path, Value otherwise) {
  if (layer.parameters.empty()) return otherwise;
  const auto value =
      nlohmann::json::parse(layer.parameters).value(nlohmann::json::json_pointer(path), nlohmann::json());
  return value.is_number() || value.is_boolean() ? value.get<Value>() : otherwise;
}

}  // namespace netc::dnn_core
