#pragma once

#include <optional>

#include "graph/graph.h"
#include "planning/convolution.h"

namespace netc {

// A node's bias and epilogue, split into what its kernel does in registers and what has to follow.
struct Epilogue {
  PostOps post_ops;
  std::optional<ValueId> residual;
  Steps rest;
  std::span<const ValueId> rest_operands;
};

// The bias is a constant.
Epilogue split_epilogue(const Graph& graph, const Node& node, Index channel_axis, bool takes_residual);

}  // namespace netc
