#pragma once

#include "graph/graph.h"

namespace netc {

// Whether each item of the node's outputs depends on that item of its inputs alone, given that its values all have the
// batch as their first axis, and follow that when it changes.
bool keeps_items_apart(const Graph& graph, const Node& node);

}  // namespace netc
