#pragma once

#include "graph/graph.h"

namespace netc {

// What the node takes when computed directly, whichever algorithm runs. 0 unless it has weights to multiply by.
Index multiply_adds(const Graph& graph, const Node& node);

// Of all its constants.
Index constant_bytes(const Graph& graph);

}  // namespace netc
