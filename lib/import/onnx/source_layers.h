#pragma once

#include "netc/description.h"
#include "onnx_import/model.h"

namespace netc::onnx_import {

// One for each node, in order. Their inputs leave the initializers out, and their parameters the tensors and graphs.
std::vector<SourceLayer> source_layers(const OnnxGraph& graph);

}  // namespace netc::onnx_import
