#include "graph/builder.h"

namespace netc {

Shape axis_range(Index first, Index last) {
  Shape axes;
  for (Index axis = first; axis < last; ++axis) axes.push_back(axis);
  return axes;
}

Values Builder::outputs(Operator op, Values inputs) {
  node(std::move(op), std::move(inputs));
  return graph_.nodes.back().outputs;
}

ValueId Builder::apply(ValueId x, Function function, float alpha, float beta) {
  return node(op::Elementwise{{{.function = function, .alpha = alpha, .beta = beta}}}, {x});
}

ValueId Builder::linear(ValueId x, float scale, float shift) {
  return scale == 1 && shift == 0 ? x : apply(x, Function::kLinear, scale, shift);
}

ValueId Builder::power(ValueId x, float exponent) { return exponent == 1 ? x : apply(x, Function::kPow, exponent); }

ValueId Builder::combine(ValueId x, Function function, ValueId y, Index axis, float alpha) {
  return node(op::Elementwise{{{.function = function, .alpha = alpha, .axis = axis}}}, {x, y});
}

ValueId Builder::broadcast(ValueId x, Function function, ValueId y, float alpha) {
  return node(op::Elementwise{{{.function = function, .alpha = alpha, .broadcast = true}}}, {x, y});
}

ValueId Builder::sum(ValueId x, Shape axes, bool keep_axes) {
  return axes.empty() ? x : node(op::Reduce{op::Reduction::kSum, std::move(axes), keep_axes}, {x});
}

ValueId Builder::mean(ValueId x, Shape axes, bool keep_axes) {
  return axes.empty() ? x : node(op::Reduce{op::Reduction::kMean, std::move(axes), keep_axes}, {x});
}

ValueId Builder::reshape(ValueId x, Index axis, Index count, Shape sizes) {
  return node(op::Reshape{axis, count, std::move(sizes)}, {x});
}

ValueId Builder::width_and_height(ValueId images) {
  const auto side = [](Index axis) { return Formula{{{.kind = Arithmetic::kSize, .axis = axis}}}; };
  return node(op::Sizes{{side(3), side(2)}}, {images});
}

}  // namespace netc
