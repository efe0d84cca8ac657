#pragma once

#include <vector>

#include "graph/graph.h"

namespace netc {

inline constexpr Index kNoNode = -1;

// Who writes and reads one value. Nodes are given by their position in Graph::nodes.
struct Uses {
  Index writer = kNoNode;
  std::vector<Index> readers;  // In order, once for each input that it is, those that read only its shape included.
  bool is_output = false;

  // The node that alone needs the value, and needs it once; otherwise kNoNode. Only then may a rewrite remove it.
  Index sole_reader() const { return readers.size() == 1 && !is_output ? readers.front() : kNoNode; }
};

// By value.
std::vector<Uses> find_uses(const Graph& graph);

// Drops the nodes that no output needs and the values that nothing mentions, and numbers the rest anew. Inputs stay.
void remove_unused(Graph& graph);

}  // namespace netc
