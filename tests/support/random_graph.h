#pragma once

#include <cstdint>
#include <vector>

#include "graph/graph.h"

namespace netc::test {

// A small unfused net with awkward sizes, branches, residuals and several outputs, as the importer would emit it.
// Its one input is N x C x H x W. It also runs at any other batch, and at any greater height and width.
Graph random_graph(std::uint32_t seed);

// Values for the graph's inputs, at their present shapes.
std::vector<Tensor> random_inputs(const Graph& graph, std::uint32_t seed);

// How many of them a device is tested on: `quick`, unless NETC_RANDOM_GRAPHS gives another number.
std::uint32_t random_graph_count(std::uint32_t quick);

}  // namespace netc::test
