#pragma once

#include <string>
#include <vector>

#include "graph/graph.h"

namespace netc {

// Holds filters, matrices and tables as fp16. Biases, scales and anchors stay: they are few, and precision counts.
// Throws, naming the layer, if a weight is too large. A layer whose weights are all too small stays, with a note.
void round_to_fp16(Graph& graph, std::vector<std::string>& notes);

}  // namespace netc
