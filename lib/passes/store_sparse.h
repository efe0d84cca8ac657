#pragma once

#include "graph/graph.h"

namespace netc {

// For messages.
inline constexpr std::string_view kSparseRule =
    "an InnerProduct is stored sparse from 64 inputs, 256 outputs and 90% zeros on, or 75% zeros if it has 4 million "
    "weights";

// Holds a MatMul's weights without their zeros where the CPU runs them faster so, and counts those matrices.
// No value changes.
Index store_sparse(Graph& graph);

}  // namespace netc
