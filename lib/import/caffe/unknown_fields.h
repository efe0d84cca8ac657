#pragma once

#include "caffe/layer_types.h"
#include "caffe/read/net.h"

namespace netc::caffe {

// Whether ignoring the field could change what the layer computes. `type` is null for a field outside the layers.
bool could_change_result(const UnknownField& field, const LayerType* type);

// The error for such a field.
Error unknown_field_error(const UnknownField& field, const Net& net);

// Whether the type's parameters have numbers on which the forks disagree, so that only a prototxt can give them.
bool needs_prototxt(const LayerType& type);

}  // namespace netc::caffe
