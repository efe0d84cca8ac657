#pragma once

#include "graph/graph.h"
#include "support/tensors.h"

namespace netc::test {

// Seeded values between -1 and 1, of which about this share is not zero.
inline Tensor pruned_matrix(const Shape& shape, float density, std::uint32_t seed = 1) {
  Tensor matrix = random_tensor(shape, seed);
  const Tensor chances = random_tensor(shape, seed + 1000, 0, 1);
  const float* chance = chances.data();
  for (float& value : matrix.writable()) value = *chance++ < density ? value : 0;
  return matrix;
}

// The layer "fc" takes "x" through these weights, a seeded bias and a ReLU.
inline Graph matrix_net(const Tensor& weights, Index batch = 1) {
  Graph graph;
  graph.layers.push_back({"fc", "InnerProduct", 1, {"x"}, {"y"}, "{}"});
  const ValueId y = graph.add_node(op::MatMul{1, {{Function::kRelu, 0.25F}}},
                                   {graph.add_input("x", {batch, weights.shape()[0]}), graph.add_constant(weights),
                                    graph.add_constant(random_tensor({weights.shape()[1]}, 7))},
                                   {0});
  graph.outputs = {{"y", y}};
  return graph;
}

inline const Tensor& weights_in(const Graph& graph, Index node = 0) {
  return *graph.constant(graph.nodes[node].inputs[kWeightsInput]);
}

}  // namespace netc::test
