#pragma once

#include <vector>

#include "graph/graph.h"

namespace netc {

struct Stage {
  Graph graph;
  std::vector<ValueId> inputs;   // The whole graph's ids for the stage's inputs and outputs.
  std::vector<ValueId> outputs;  // Ascending.
};

// A node that reads a counted output can be sized only when the count is known, so it goes in a later stage.
// The first stage takes the whole graph's inputs. Later stages take only what earlier ones give.
std::vector<Stage> split_into_stages(const Graph& graph);

}  // namespace netc
