#pragma once

#include "graph/graph.h"

// The rewrites that fuse() runs, one to a file. Each takes time in proportion to the graph, relies only on ranks and on
// constants' shapes, and counts the nodes that it absorbs. Values that fall out of use stay until remove_unused().
namespace netc::passes {

// Nodes that hand on their input as it is.
Index drop_identities(Graph& graph);

// Per-channel multiplies and adds go into the weights and bias of the Conv, ConvTranspose or MatMul before them.
Index fold_into_weights(Graph& graph);

struct EpilogueCounts {
  Index residuals = 0;
  Index activations = 0;
};

// A residual addition, then activations, go into the epilogue of the node before them.
EpilogueCounts fill_epilogues(Graph& graph);

// An elementwise node joins the one before it.
Index merge_chains(Graph& graph);

// Within an elementwise node, a run of per-channel multiplies and adds becomes at most one kMul, then one kAdd with an
// alpha of 1. Their operands are constant vectors. A run that treats all channels alike becomes one kLinear.
void collapse_affine_runs(Graph& graph);

}  // namespace netc::passes
