#pragma once

#include <map>
#include <string>
#include <vector>

#include "onnx_import/model.h"

namespace netc::onnx_import {

// A graph is always at some size. These are the inputs' shapes to try in turn: those that are given, and for the
// others usual sizes on their free axes. Throws for a name that is no input's, or an input without a rank.
std::vector<std::vector<Shape>> shapes_to_try(const OnnxGraph& graph, const std::map<std::string, Shape>& given);

}  // namespace netc::onnx_import
