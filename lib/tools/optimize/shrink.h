#pragma once

#include <string>
#include <vector>

#include "graph/graph.h"
#include "netc/optimize.h"

// The rewrites that make weights smaller at the price of other results.
namespace netc {

struct ShrinkReport {
  std::vector<WeightChange> changes;
  std::vector<std::string> notes;
};

// Splits, then prunes, then rounds the weights of a fused graph. Throws, naming the layer, if one cannot take that.
ShrinkReport shrink(Graph& graph, const OptimizeOptions& options);

// Holds filters, matrices and tables as fp16. Biases, scales and anchors stay: they are few, and precision counts.
// Throws, naming the layer, if a weight is too large. A layer whose weights are all too small stays, with a note.
void round_to_fp16(Graph& graph, std::vector<std::string>& notes);

}  // namespace netc
