#pragma once

#include <vector>

#include "graph/graph.h"

namespace netc {

using Values = std::vector<ValueId>;

// The axes from `first` up to, but not including, `last`.
Shape axis_range(Index first, Index last);

// Appends nodes to a graph. Each call throws if its inputs do not suit the operator.
class Builder {
 public:
  // The nodes will stand for `layers`.
  explicit Builder(Graph& graph, std::vector<LayerId> layers = {}) : graph_(graph), layers_(std::move(layers)) {}

  const Graph& graph() const { return graph_; }
  Shape shape(ValueId x) const { return graph_.shape(x); }
  Index rank(ValueId x) const { return std::ssize(graph_.shape(x)); }
  // Here alone a negative axis counts from the back.
  Index axis(ValueId x, Index index) const { return resolve_axis(index, graph_.shape(x)); }
  Index size(ValueId x, Index index) const { return graph_.shape(x)[axis(x, index)]; }

  ValueId constant(Tensor tensor) { return graph_.add_constant(std::move(tensor)); }
  ValueId scalar(float value) { return constant(Tensor::filled({}, value)); }

  // Gives the node's first output, or all of them.
  ValueId node(Operator op, Values inputs) { return graph_.add_node(std::move(op), std::move(inputs), layers_); }
  Values outputs(Operator op, Values inputs);

  // A function without an operand.
  ValueId apply(ValueId x, Function function, float alpha = 0, float beta = 0);
  // These two add no node if they would change nothing.
  ValueId linear(ValueId x, float scale, float shift = 0);
  ValueId power(ValueId x, float exponent);

  // The same values, which no gradient comes back through.
  ValueId detach(ValueId x) { return node(op::Elementwise{}, {x}); }

  // A function of x and y, whose axes are those of x from `axis` on.
  ValueId combine(ValueId x, Function function, ValueId y, Index axis = 0, float alpha = 1);
  ValueId add(ValueId x, ValueId y, Index axis = 0) { return combine(x, Function::kAdd, y, axis); }
  ValueId subtract(ValueId x, ValueId y, Index axis = 0) { return combine(x, Function::kAdd, y, axis, -1); }
  ValueId multiply(ValueId x, ValueId y, Index axis = 0) { return combine(x, Function::kMul, y, axis); }
  ValueId square(ValueId x) { return multiply(x, x); }
  // The same from axis 0 on, where y is repeated along each axis on which its size is 1.
  ValueId broadcast(ValueId x, Function function, ValueId y, float alpha = 1);

  ValueId sum(ValueId x, Shape axes, bool keep_axes = true);
  ValueId mean(ValueId x, Shape axes, bool keep_axes = true);

  // As op::Reshape.
  ValueId reshape(ValueId x, Index axis, Index count, Shape sizes);
  ValueId reshape_like(ValueId x, ValueId model) { return node(op::Reshape{}, {x, model}); }
  // Joins the axes from `axis` on into one.
  ValueId flatten(ValueId x, Index axis) { return reshape(x, axis, rank(x) - axis, {-1}); }
  ValueId transpose(ValueId x, Shape order) { return node(op::Transpose{std::move(order)}, {x}); }
  ValueId concat(Values parts, Index axis) { return node(op::Concat{axis}, std::move(parts)); }

  // A vector of the two. It depends only on the images' shape, and so is a constant in each plan.
  ValueId width_and_height(ValueId images);

 private:
  Graph& graph_;
  std::vector<LayerId> layers_;
};

}  // namespace netc
