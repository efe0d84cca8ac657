#pragma once

#include "onnx_import/call.h"

// What convolution and pooling share. `kernel` has an entry for each spatial axis.
namespace netc::onnx_import {

// The strides, dilations and pads.
op::Filter read_window(Call& call, const Shape& kernel);

// States the pads, unless they depend on a free size.
op::Filter with_stated_pads(Call& call, const op::Filter& window, Shape kernel);

}  // namespace netc::onnx_import
