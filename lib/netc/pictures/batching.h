#pragma once

#include "graph/graph.h"

namespace netc {

// Whether each item of a batch of this size at the input gives what it would give alone, as one item of each output.
bool items_stay_apart(Graph graph, std::size_t input, Index batch);

// How many pictures to run at once, if they stay apart. A batch reads the weights once for all its items, but pushes
// the values between layers out of the cache.
Index worthwhile_batch(const Graph& graph, std::size_t input);

}  // namespace netc
