#pragma once

namespace netc::onnx {

struct ExportOptions {
  bool dynamic = false;         // Frees the height and width, as well as the batch.
  bool raw_detections = false;  // Ends a detector at its decoded boxes and scores.
};

}  // namespace netc::onnx
