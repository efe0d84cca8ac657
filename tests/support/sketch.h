#pragma once

#include <random>

#include "graph/builder.h"

namespace netc::test {

// A net of one input, drawn from a seed.
class Sketch {
 public:
  explicit Sketch(std::uint32_t seed) : random_(seed) {}

  Index between(Index low, Index high) { return low + static_cast<Index>(random_() % (high - low + 1)); }
  Index one_of(std::initializer_list<Index> choices) { return choices.begin()[between(0, std::ssize(choices) - 1)]; }

  ValueId input(Shape shape) { return graph_.add_input("x", std::move(shape)); }
  ValueId weights(Shape shape, float bound = 1);
  ValueId relu(ValueId x) { return build.apply(x, Function::kRelu); }
  // With a square kernel, and padding that keeps the size if the stride is 1.
  ValueId convolve(ValueId x, Index outputs, Index kernel, Index stride = 1, Index groups = 1, Index dilation = 1);
  ValueId convolve(ValueId x, Index outputs, const Shape& kernel, const op::Filter& filter);
  // None, or one of the forms that end a layer in real nets.
  ValueId any_activation(ValueId x);

  // The fused graph with these outputs.
  Graph finish(const Values& outputs);

 private:
  std::mt19937 random_;
  Graph graph_;

 public:
  Builder build{graph_};
};

// The operator alone, on these inputs.
Graph graph_of(const Operator& op, const std::vector<Tensor>& inputs);

}  // namespace netc::test
