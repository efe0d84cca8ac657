#pragma once

#include <map>
#include <string>
#include <vector>

#include "onnx_import/tensors.h"

namespace netc::onnx_import {

// The operators that can be lowered, sorted.
Names supported_operators();

struct Lowered {
  Graph graph;                      // Of no use if there are errors.
  std::vector<Diagnostic> errors;   // One for each node that is refused, in the file's order.
  bool may_depend_on_sizes = true;  // False if other input sizes would be refused too.
};

// `shapes` has one for each input. Lowers only the nodes that the outputs need. Each node of the file is the layer of
// its own number, and the graph is left without those.
Lowered lower_model(const OnnxModel& model, const std::vector<Shape>& shapes, const Names& outputs,
                    TensorReader& tensors);

}  // namespace netc::onnx_import
