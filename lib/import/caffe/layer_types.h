#pragma once

#include <array>
#include <limits>
#include <span>
#include <string_view>

#include "graph/builder.h"

namespace netc::caffe {

class Layer;

struct Count {
  int least = 1;
  int most = least;
};

inline constexpr int kAny = std::numeric_limits<int>::max();

// One row of the table of supported layers.
struct LayerType {
  std::string_view name;
  // Gives a value for each top that the type can have. Null for a data layer, whose tops are the net's inputs.
  Values (*lower)(Layer&) = nullptr;
  std::array<std::string_view, 2> blocks;  // The parameter blocks that it reads.
  Count bottoms;
  Count tops;
  bool has_weights = false;  // Whatever its parameters.
  std::string_view origin = "BVLC";
  std::string_view remark;

  bool is_source() const { return lower == nullptr; }
};

// Null if there is none of that name.
const LayerType* find_layer_type(std::string_view name);
// The same, whatever the case and the underscores.
const LayerType* find_layer_type_loosely(std::string_view name);

// One for each file of layers/.
std::span<const LayerType> activation_layers();
std::span<const LayerType> arithmetic_layers();
std::span<const LayerType> convolution_layers();
std::span<const LayerType> crop_layers();
std::span<const LayerType> data_layers();
std::span<const LayerType> detection_layers();
std::span<const LayerType> loss_layers();
std::span<const LayerType> movement_layers();
std::span<const LayerType> normalization_layers();
std::span<const LayerType> pooling_layers();
std::span<const LayerType> recurrent_layers();
std::span<const LayerType> region_layers();

}  // namespace netc::caffe
