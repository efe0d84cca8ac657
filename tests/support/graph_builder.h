#pragma once

#include "support/seeded_graph.h"

namespace netc::test {

// Builds graphs the way the importer does: one source layer for each node, and seeded weights in Caffe's order.
class GraphBuilder : public SeededGraph {
 public:
  using SeededGraph::SeededGraph;

  ValueId input(Shape shape);
  void output(ValueId value);

  // The layer is named after the operator and its position, as in "Conv0".
  ValueId add(Operator op, std::vector<ValueId> inputs);
  ValueId step(ValueId x, const Step& step) { return add(op::Elementwise{{step}}, {x}); }
  ValueId step(ValueId x, const Step& step, ValueId y) { return add(op::Elementwise{{step}}, {x, y}); }

  ValueId conv(ValueId x, Index outputs, const Shape& kernel, const op::Filter& filter);
  ValueId conv_transpose(ValueId x, Index outputs, const Shape& kernel, const op::Filter& filter);
  // 3 x 3, and keeps the shape.
  ValueId conv(ValueId x) { return conv(x, channels(x), {3, 3}, {{1, 1}, {1, 1}, {1, 1}}); }
  ValueId inner_product(ValueId x, Index outputs, Index axis = 1);
  ValueId batch_norm(ValueId x);
  ValueId scale(ValueId x, Index axis = 1);
  ValueId relu(ValueId x, float slope = 0) { return step(x, {Function::kRelu, slope}); }
  ValueId sum(ValueId x, ValueId y) { return step(x, {Function::kAdd, 1}, y); }

  Index channels(ValueId x) const { return graph.shape(x)[1]; }

 private:
  // Scaled so that a sum of `terms` products is about as large as one input.
  ValueId product_weights(Shape shape, Index terms);
};

}  // namespace netc::test
