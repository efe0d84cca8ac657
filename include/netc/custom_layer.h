#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "netc/tensor.h"

namespace netc {

// One layer of a custom type, as the model's files give it.
struct NETC_API LayerDefinition {
  std::string name;
  std::string type;
  Index tops = 0;
  // Each field's values in the prototxt's order, without quotes, by a path such as "python_param.param_str".
  std::map<std::string, std::vector<std::string>> fields;
  std::vector<Tensor> blobs;

  // A field's last value, or `otherwise` if it has none. `number` throws if that is no number, true or false.
  std::string text(const std::string& field, const std::string& otherwise = {}) const;
  double number(const std::string& field, double otherwise = 0) const;
};

// What such a layer does. Several threads may call these at once, and what they throw reaches the caller.
struct CustomLayer {
  // From the bottoms' shapes, one for each top. A top always has the same number of axes.
  std::function<std::vector<Shape>(std::span<const Shape> bottoms)> shapes;
  // Writes the tops, which come with those shapes and hold zeros. No tensor is valid after the call.
  std::function<void(std::span<const Tensor> bottoms, std::span<Tensor> tops)> forward;
};

// Called for each layer of the type, when a model is loaded.
using CustomLayerType = std::function<CustomLayer(const LayerDefinition&)>;

}  // namespace netc
