#pragma once

#include "graph/graph.h"

namespace netc {

// Replaces what ONNX's exporters spell out by the one step or operator that it is: swish, hard-swish, GELU, mish,
// standardisation, and zeros around a window's input. It comes before fuse(), on nodes of one step each.
void recognize_patterns(Graph& graph);

}  // namespace netc
