#pragma once

#include "dnn/layers.h"

namespace netc::dnn_core {

// For each layer, at the options' input shapes.
std::vector<LayerSizes> measure_layers(const ModelFiles& files, const Layers& layers, ModelOptions options);

}  // namespace netc::dnn_core
