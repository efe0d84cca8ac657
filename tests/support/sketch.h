#pragma once

#include "support/seeded_graph.h"

namespace netc::test {

// A net of one input for the back ends, whose nodes stand for no layers.
class Sketch : public SeededGraph {
 public:
  using SeededGraph::SeededGraph;

  ValueId input(Shape shape) { return graph.add_input("x", std::move(shape)); }
  ValueId relu(ValueId x) { return build.apply(x, Function::kRelu); }
  // With a square kernel, and padding that keeps the size if the stride is 1.
  ValueId convolve(ValueId x, Index outputs, Index kernel, Index stride = 1, Index groups = 1, Index dilation = 1);
  ValueId convolve(ValueId x, Index outputs, const Shape& kernel, const op::Filter& filter);
  // None, or one of the forms that end a layer in real nets.
  ValueId any_activation(ValueId x);

  // The fused graph with these outputs.
  Graph finish(const Values& outputs);
};

// The operator alone, on these inputs.
Graph graph_of(const Operator& op, const std::vector<Tensor>& inputs);

}  // namespace netc::test
