#pragma once

#include "graph/graph.h"

namespace netc {

// Replaces each node that reads only constants by its results, and returns how many it replaced.
// The graph stays valid at every input size. A constant that is shape-only gives results that are shape-only.
Index fold_constants(Graph& graph);

// The same for a graph that has its final shapes: an input of which a node reads only the shape counts as known.
Index fold_sized_constants(Graph& graph);

}  // namespace netc
