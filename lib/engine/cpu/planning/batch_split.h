#pragma once

#include <optional>

#include "cpu/machine.h"
#include "graph/graph.h"

namespace netc::cpu {

// A batch's early blobs overflow the caches, and its later layers gain from reading their weights once.
// So the front of the net takes the batch a few items at a time, and the back takes it whole.
struct BatchSplit {
  Index items = 0;
  Index group_items = 0;
  Graph front;  // For one group, with the whole graph's inputs.
  Graph back;   // Its inputs are the whole graph's, and then the front's outputs.
};

// Nothing if that would not pay. It does not depend on the number of threads.
std::optional<BatchSplit> split_batch(const Graph& graph, const Machine& machine);

}  // namespace netc::cpu
