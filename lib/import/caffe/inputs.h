#pragma once

#include <optional>

#include "caffe/layer_types.h"
#include "caffe/read/net.h"

namespace netc::caffe {

// An input as the file declares it, which may be without a size.
struct DeclaredInput {
  std::string_view name;
  std::optional<Shape> shape;
};

// Those of the net's `input` field, but for the ones that a data layer declares again.
std::vector<DeclaredInput> net_inputs(const Net& net);

// The tops of a data layer. The sizes of labels follow those that the caller gives to the pictures.
std::vector<DeclaredInput> layer_inputs(const pb::LayerParameter& layer, const ModelOptions& options);

}  // namespace netc::caffe
