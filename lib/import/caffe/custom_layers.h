#pragma once

#include "caffe/layer_types.h"
#include "caffe/read/net.h"

namespace netc::caffe {

// The row that all custom layers share, if the options have a type for this layer. Otherwise null.
const LayerType* find_custom_type(const pb::LayerParameter& definition, const ModelOptions& options);

}  // namespace netc::caffe
