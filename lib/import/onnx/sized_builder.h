#pragma once

#include "graph/builder.h"
#include "onnx_import/net.h"

namespace netc::onnx_import {

// Adds nodes whose sizes may be free. Those that would change nothing are left out.
class SizedBuilder : public Builder {
 public:
  SizedBuilder(Net& net, std::vector<LayerId> layers) : Builder(net.graph, std::move(layers)), net_(net) {}

  Net& net() const { return net_; }
  Sizes sizes(ValueId x) const { return net_.sizes(x); }
  Size length(ValueId x, Index index) const { return sizes(x)[axis(x, index)]; }
  // Throws if the axis is free.
  Index fixed_length(ValueId x, Index index) const;
  // Of a constant that has one value.
  std::optional<float> lone_value(ValueId x) const;

  // For an operator that has formulas, or whose attributes alone tell the result's sizes.
  ValueId sized_node(Operator op, Values inputs, const Sizes& result);
  // A vector of these numbers.
  ValueId vector_of(const Sizes& numbers);
  ValueId scalar_of(const Size& number) { return reshape_to(vector_of({number}), {}); }
  ValueId filled(const Sizes& sizes, float value) { return expand(scalar(value), sizes); }
  // 0, 1 and so on.
  ValueId counting(const Size& count) { return node(op::Positions{0}, {filled({count}, 0)}); }

  ValueId reshape_to(ValueId x, const Sizes& target);
  // With leading axes of size 1.
  ValueId with_rank(ValueId x, Index wanted);
  // With NumPy's broadcasting, as the next two.
  ValueId expand(ValueId x, const Sizes& target);
  Sizes broadcast_sizes(Sizes a, Sizes b) const;
  ValueId binary(ValueId x, Function function, ValueId y, float alpha = 1);
  ValueId plus(ValueId x, ValueId y) { return binary(x, Function::kAdd, y); }
  ValueId minus(ValueId x, ValueId y) { return binary(x, Function::kAdd, y, -1); }
  ValueId times(ValueId x, ValueId y) { return binary(x, Function::kMul, y); }
  ValueId choose(ValueId condition, ValueId yes, ValueId no);
  // Drops the fraction.
  ValueId truncate(ValueId x);

  ValueId slice(ValueId x, Index axis, const Size& first, const Size& count, Index step = 1);
  // `amounts` has those before each axis, and then those after each. Negative ones crop.
  ValueId pad(ValueId x, Sizes amounts, op::Padding mode = op::Padding::kConstant, float value = 0);
  ValueId pad_axis(ValueId x, Index axis, const Size& before, const Size& after, float value = 0);

 private:
  Net& net_;
};

}  // namespace netc::onnx_import
