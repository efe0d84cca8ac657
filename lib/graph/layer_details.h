#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "netc/description.h"

namespace netc {

// What a net's own files say is done to each image. Sizes that they do not give are 0.
struct ImageTransform {
  std::vector<float> mean_values;
  std::string mean_file;
  float scale = 1;
  Index channels = 0;
  Index crop_width = 0;
  Index crop_height = 0;
  Index new_width = 0;  // Before cropping.
  Index new_height = 0;
  bool reads_image_files = false;  // As they are, and not from a database of prepared ones.
  bool is_malformed = false;       // The net then runs only on tensors.

  bool crops() const { return crop_width > 0 && crop_height > 0; }
  bool operator==(const ImageTransform&) const = default;
};

// What a layer's parameters mean beyond its nodes, as its importer read them.
struct LayerDetails {
  std::optional<ImageTransform> transform;  // Of its first output or, if it has inputs, of the net's images.
  std::vector<float> loss_weights;          // By output.
  std::vector<std::string> shared_names;    // By blob of weights. Empty for one that is not shared.
  std::optional<bool> propagates;           // Whether a benchmark wants the gradient of its input, if it says.
  std::vector<std::pair<std::string, std::string>> algorithm_settings;  // A benchmark's keys and values.
};

inline const LayerDetails& details_of(const SourceLayer& layer) {
  static const LayerDetails none;
  return layer.details ? *layer.details : none;
}

// The first that applies to this input, or one that does nothing.
inline ImageTransform transform_of(const std::vector<SourceLayer>& layers, const std::string& input) {
  for (const SourceLayer& layer : layers) {
    const std::optional<ImageTransform>& transform = details_of(layer).transform;
    if (transform && (!layer.inputs.empty() || (!layer.outputs.empty() && layer.outputs.front() == input)))
      return *transform;
  }
  return {};
}

}  // namespace netc
