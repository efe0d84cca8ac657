#pragma once

#include "importer/importer.h"
#include "onnx_import/model.h"

// What an ONNX file's metadata or the options say beyond its nodes: that it is a YOLO, and how it takes an image.
namespace netc::onnx_import {

// The options under which to lower the nodes. A free image has the size that it was exported for, and the outputs are
// only tensors of the file, led by its first if the detections are asked for.
ModelOptions lowering_options(const OnnxModel& model, ModelOptions options);

// Gives what was lowered so its detections, labels and preprocessing, and then the outputs that were asked for.
void add_meaning(const OnnxModel& model, const ModelOptions& options, Import& imported);

}  // namespace netc::onnx_import
