#pragma once

#include "graph/graph.h"

namespace netc {

// In bytes, at the graph's present shapes.
struct Footprint {
  Index weights = 0;
  Index values = 0;  // The most that is in use at once, the inputs and outputs included.
};

Footprint footprint_of(const Graph& graph);

}  // namespace netc
