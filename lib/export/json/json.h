#pragma once

#include <string>

#include "graph/graph.h"

// Each gives one document, with a final newline: {"name", "inputs", "outputs", "layers"}. Neither reads a weight.
// Bytes of a name that are not UTF-8 become U+FFFD.
namespace netc {

// "layers" are the user's, with all their parameters.
std::string source_layers_json(const Graph& graph);

// "layers" are the graph's nodes, each with the user's layers that it stands for. For a graph that has been fused.
std::string nodes_json(const Graph& graph);

}  // namespace netc
