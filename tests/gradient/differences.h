#pragma once

#include <string>
#include <vector>

#include "graph/graph.h"

namespace netc::test {

// The prototxt's net, unfused. Every blob of weights has seeded values, which are positive in a BatchNorm.
Graph net_with_weights(const std::string& prototxt);

// Fails the test unless the gradients of all inputs and weights, with fusion and without, are the central differences
// of the reference's forward pass, and the CPU back end agrees. `given` replace the last inputs, and are not varied.
void check_by_differences(const Graph& net, const std::vector<Tensor>& given = {});

}  // namespace netc::test
