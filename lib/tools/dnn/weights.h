#pragma once

#include <optional>

#include "dnn/listing.h"
#include "importer/importer.h"

namespace netc::dnn_core {

// The blobs of all layers: those of the files, and those that the program has assigned.
class Weights {
 public:
  explicit Weights(const ModelFiles& files) : files_(files) {}

  // In OpenCV's shapes.
  std::vector<Tensor> of(const ListedLayer& layer);
  // Takes copies, and says whether they differ from what the layer had.
  bool assign(const ListedLayer& layer, std::vector<Tensor> blobs);
  const LayerBlobs& assigned() const { return assigned_; }

 private:
  const ModelFiles& files_;
  std::optional<LayerBlobs> stored_;  // Read when the program first asks.
  LayerBlobs assigned_;
};

}  // namespace netc::dnn_core
