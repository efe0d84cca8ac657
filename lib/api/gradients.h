#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graph/graph.h"
#include "netc/backward.h"

namespace netc {

// Starts the name of each input and output that is a gradient.
inline constexpr std::string_view kDiffPrefix = "diff/";

struct GradientOptions {
  std::vector<std::string> top_diffs;  // Outputs whose gradients are given. Any other has its loss_weight, or none.
  bool of_inputs = true;               // Otherwise only the weights get gradients.
  bool fuse = true;
};

// The forward and backward passes of an unfused net, for its present input sizes alone.
// Its inputs are the net's, then diff/<blob> for each of top_diffs. Its outputs are the net's, then diff/<blob> for
// each input that is needed, then diff/<layer>.<index> for each blob of weights. It lists the net's layers twice, and
// the backward pass stands for the second half.
Graph gradient_graph(Graph net, const GradientOptions& options);

// That graph for one of Caffe's nets, and how many of its outputs are the forward pass's.
std::pair<Model, std::size_t> both_passes(const Model& model, const BackwardOptions& options, bool fuse);

// None if the net has a loss to start from, and otherwise all its outputs.
std::vector<std::string> top_diffs_to_time(const Graph& net);

}  // namespace netc
