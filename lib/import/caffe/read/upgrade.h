#pragma once

#include "caffe/read/net.h"

namespace netc::caffe {

// A V1 layer, or the V0 layer inside it, in the current form. A type that netc lacks keeps its spelling.
pb::LayerParameter upgrade(const pb::V1LayerParameter& old);

// Replaces each V0 padding layer by the pad of the layers that read it.
void fold_padding_layers(Net& net);

}  // namespace netc::caffe
