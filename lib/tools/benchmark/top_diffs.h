#pragma once

#include <vector>

#include "graph/graph.h"
#include "graph/random_weights.h"

namespace netc {

// Completes a net's inputs to those of its gradient graph, with random values from -1 to 1.
inline void add_top_diffs(const Graph& gradients, std::vector<Tensor>& inputs) {
  Draws draws(0);
  while (inputs.size() < gradients.inputs.size()) {
    Tensor diff = Tensor::uninitialized(gradients.shape(gradients.inputs[inputs.size()].value));
    for (float& value : diff.writable()) value = draws.uniform(-1, 1);
    inputs.push_back(std::move(diff));
  }
}

}  // namespace netc
