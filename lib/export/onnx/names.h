#pragma once

#include <string>
#include <vector>

#include "onnx/network.h"

namespace netc::onnx {

// By wire, and empty where nothing in the network needs one. Each list is free of repeats.
struct Names {
  std::vector<std::string> tensors;
  std::vector<std::string> nodes;  // By each node's first output.
};

// Inputs and outputs get their own names, the main node of each layer gets the layer's, and the rest get "layer/Op".
Names assign_names(const Network& network);

}  // namespace netc::onnx
