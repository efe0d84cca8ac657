#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "graph/graph.h"

namespace netc {

using LayerMilliseconds = std::map<std::string, double>;  // By name, as JSON spells it.

// One of the user's layers, at the declared input size.
struct LayerCost {
  std::vector<Shape> shapes;  // Of its outputs. Empty where no wanted output needs it.
  Index parameters = 0;       // Weights that layers share count for the first.
  Index multiply_adds = 0;
};

struct DotOptions {
  bool fused = false;   // One box for each layer that runs, with those that were fused into it.
  bool across = false;  // From left to right.
  LayerMilliseconds times;
};

// In Graphviz's language, with a cost for each of the graph's layers.
// Throws if there are times, and none is for a layer of this net.
std::string write_dot(const Graph& graph, std::span<const LayerCost> layers, const DotOptions& options);

}  // namespace netc
