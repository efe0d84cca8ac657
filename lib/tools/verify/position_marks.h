#pragma once

#include <span>
#include <vector>

#include "graph/graph.h"

namespace netc {

// For each of the graph's values on these inputs, a tensor that is 1 wherever the value holds a position that ArgMax or
// a pooling mask picked, and 0 elsewhere. It has no values if there is no such place.
std::vector<Tensor> mark_positions(Graph graph, std::span<const Tensor> inputs);

}  // namespace netc
