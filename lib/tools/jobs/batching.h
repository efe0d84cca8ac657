#pragma once

#include "graph/graph.h"
#include "netc/options.h"

namespace netc {

// Whether each item of a batch of this size at the input gives what it would give alone, as one item of each output.
bool items_stay_apart(Graph graph, std::size_t input, Index batch);

// How many items to run at once, if they stay apart. On a CPU, all that a batch saves is reading the weights again.
Index worthwhile_batch(const Graph& graph, Device device);

}  // namespace netc
