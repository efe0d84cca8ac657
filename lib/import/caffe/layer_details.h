#pragma once

#include <nlohmann/json_fwd.hpp>

#include "graph/layer_details.h"

namespace netc::caffe {

// A layer's fields as a tree, which is the same whether our schema, a fork's or a .netc file gives it.
using Parameters = nlohmann::ordered_json;

LayerDetails read_layer_details(const SourceLayer& layer, const Parameters& parameters);

}  // namespace netc::caffe
