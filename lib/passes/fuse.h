#pragma once

#include "graph/graph.h"

namespace netc {

struct FusionReport {
  Index nodes_before = 0;  // Without those that only compute constants.
  Index nodes_after = 0;
  Index folded_into_weights = 0;  // Nodes, such as BatchNorm's and Scale's, that now are part of weights and biases.
  Index residuals = 0;            // Additions that moved into an epilogue.
  Index activations = 0;          // Other nodes that did.
  Index merged = 0;               // Elementwise nodes that joined another.
  Index identities = 0;           // Nodes that changed nothing.
  Index sparse = 0;               // Matrices that are now held without their zeros.
};

// Folds constants and runs every rewrite that holds on any device and at any input size. Weights may be shape-only.
// Afterwards an epilogue is at most one residual kAdd (alpha 1, an operand of the output's full shape, no broadcast),
// then steps without operands, or kPrelu with a constant operand.
FusionReport fuse(Graph& graph);

}  // namespace netc
