#pragma once

#include "netc/custom_layer.h"
#include "netc/dnn/core.h"

// The process's custom layers, which were written for OpenCV.
namespace netc::dnn_core {

// As the public one, and the definition is the same: its fields go by their own names, and its blobs have two axes.
void register_layer_type(const std::string& type, CustomLayerType make);
// The latest for each type.
std::map<std::string, CustomLayerType> registered_layers();

}  // namespace netc::dnn_core
