#pragma once

#include "graph/graph.h"

// Decoding a detector's boxes is plain arithmetic, so it is spelt out in the graph's own operators, where priors and
// grids fold like any other constant.
namespace netc::onnx {

// Leaves only the choice of boxes to DetectionOutput, YoloOutput, SelectBoxes and Proposal. Their inputs become
//   - corners, N x P x 4, or N x P x classes x 4 if each class has its own,
//   - scores, N x P x classes,
//   - and for YoloOutput the classes' logits, or for Proposal the image's size.
// The shape rules do not describe that, so the graph is then fit only to be mapped.
void separate_decoding(Graph& graph);

// Replaces each output that is detections by "<name>_boxes" and "<name>_scores", shaped as above.
// Throws if another layer reads it.
void end_at_decoded_boxes(Graph& graph);

}  // namespace netc::onnx
