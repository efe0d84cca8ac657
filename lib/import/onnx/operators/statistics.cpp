#include <algorithm>

#include "onnx_import/rules.h"

// Reductions and normalisations.
namespace netc::onnx_import {
namespace {

class Reducer {
 public:
  explicit Reducer(Call& call) : call_(call), keeps_(call.flag("keepdims", true)) {
    const Index rank = call.rank(call.operand().value);
    axes_ = resolve_axes(call.integers("axes", Index{1}), rank);
    if (!call.flag("noop_with_empty_axes") && axes_.empty()) axes_ = axis_range(0, rank);
    std::ranges::sort(axes_);
  }

  ValueId operator()(op::Reduction method, ValueId x) const { return (*this)(method, x, keeps_); }
  ValueId operator()(op::Reduction method, ValueId x, bool keeps) const {
    return axes_.empty() ? x : call_.node(op::Reduce{method, axes_, keeps}, {x});
  }

  double terms() const {
    double count = 1;
    for (const Index axis : axes_) count *= static_cast<double>(call_.size(call_.operand().value, axis));
    return count;
  }

  // Of a vector.
  Shape shape_left() const { return keeps_ ? Shape{1} : Shape{}; }

 private:
  Call& call_;
  bool keeps_;
  Shape axes_;
};

ValueId float_input(Call& call) {
  require(!call.is_integer(), "it is not supported on integers; cast them to float first");
  return call.input();
}

void reduce_sum(Call& call) {
  const Reducer reduce(call);
  call.give(reduce(op::Reduction::kSum, call.input()), {}, std::max(call.operand().largest, 1.0) * reduce.terms());
}

ValueId sum_of(Call& call, ValueId terms) { return Reducer(call)(op::Reduction::kSum, terms); }

template <int kSign>
void reduce_largest(Call& call) {
  const Reducer reduce(call);
  require(!call.is_integer() || reduce.terms() > 0, "it has no integers to choose from");
  call.give(call.linear(reduce(op::Reduction::kMax, call.linear(call.input(), kSign)), kSign));
}

void reduce_product(Call& call) {
  const Reducer reduce(call);
  const Sizes numbers = call.numbers(0);
  require(call.rank(call.operand().value) == 1 && reduce.terms() == static_cast<double>(numbers.size()),
          "it is supported only on a vector of sizes or constants");
  call.give(operand_of(call.net(), reduce.shape_left(), {product_of(numbers)}, call.operand().type));
}

void reduce_log_sum_exp(Call& call) {
  const Reducer reduce(call);
  const ValueId x = float_input(call);
  const ValueId largest = call.apply(reduce(op::Reduction::kMax, x, true), Function::kClip, -3e38F, 3e38F);
  const ValueId sum = reduce(op::Reduction::kSum, call.apply(call.minus(x, largest), Function::kExp));
  call.give(call.add(call.apply(sum, Function::kLog), call.reshape_to(largest, call.sizes(sum))));
}

// Before opset 13, the axes from the stated one on count as one.
template <bool kLogarithm>
void softmax(Call& call) {
  const Sizes old = call.sizes(call.input());
  const Index axis = call.axis(call.input(), call.integer("axis", call.opset() < 13 ? 1 : -1));
  Sizes joined = old;
  if (call.opset() < 13 && product_of(old, axis + 1) != 1) {
    joined.erase(joined.begin() + axis + 1, joined.end());
    joined[axis] = product_of(old, axis);
  }
  ValueId x = call.reshape_to(call.input(), joined);
  if (kLogarithm) {
    x = call.minus(x, call.node(op::Reduce{op::Reduction::kMax, {axis}}, {x}));
    x = call.minus(x, call.apply(call.sum(call.apply(x, Function::kExp), {axis}), Function::kLog));
  }
  call.give(call.reshape_to(kLogarithm ? x : call.node(op::Softmax{axis}, {x}), old));
}

ValueId scale_channels(Call& call, ValueId x) { return call.add(call.multiply(x, call.input(1), 1), call.input(2), 1); }

void batch_normalization(Call& call) {
  call.pass_over({"momentum"});
  call.integer("spatial", 1);  // The statistics' own shape tells it.
  require(!call.flag("training_mode"), "it is in training mode; export the model for inference");
  const ValueId inverse = call.power(call.linear(call.input(4), 1, call.real("epsilon", 1e-5F)), -0.5F);
  call.give(scale_channels(call, call.multiply(call.subtract(call.input(), call.input(3), 1), inverse, 1)));
}

ValueId standardized(Call& call, ValueId x, Index axis) {
  return call.node(op::Standardize{axis, call.rank(x) - axis, call.real("epsilon", 1e-5F)}, {x});
}

void group_normalization(Call& call) {
  call.pass_over({"stash_type"});
  const Index groups = call.integer("num_groups");
  const Index channels = call.fixed_length(call.input(), 1);
  require(groups >= 1 && channels % groups == 0, "{} groups do not divide {} channels", groups, channels);
  const Sizes old = call.sizes(call.input());
  const ValueId y =
      standardized(call, call.reshape_to(call.input(), {old[0], groups, product_of(old, 2) * (channels / groups)}), 2);
  call.give(call.opset() < 21 ? call.reshape_to(scale_channels(call, y), old)
                              : scale_channels(call, call.reshape_to(y, old)));
}

// 1 / sqrt(the mean of the squares from the axis on, plus epsilon).
ValueId inverse_root_mean_square(Call& call, ValueId x, Index axis) {
  return call.power(
      call.linear(call.mean(call.power(x, 2), axis_range(axis, call.rank(x))), 1, call.real("epsilon", 1e-5F)), -0.5F);
}

void layer_normalization(Call& call) {
  call.pass_over({"stash_type"});
  const ValueId x = call.input();
  const Index axis = call.axis(x, call.integer("axis", -1));
  const ValueId y = call.times(standardized(call, x, axis), call.input(1));
  call.give(call.has(2) ? call.plus(y, call.input(2)) : y);
  if (!call.wants(1) && !call.wants(2)) return;
  const ValueId mean = call.mean(x, axis_range(axis, call.rank(x)));
  call.give(mean);
  call.give(inverse_root_mean_square(call, call.minus(x, mean), axis));
}

void rms_normalization(Call& call) {
  call.pass_over({"stash_type"});
  const ValueId x = call.input();
  call.give(call.times(call.times(x, inverse_root_mean_square(call, x, call.axis(x, call.integer("axis", -1)))),
                       call.input(1)));
}

void lp_normalization(Call& call) {
  const ValueId x = call.input();
  const auto p = static_cast<float>(call.integer("p", 2));
  require(p == 1 || p == 2, "its p must be 1 or 2");
  const ValueId norm = call.power(
      call.sum(call.power(call.apply(x, Function::kAbs), p), {call.axis(x, call.integer("axis", -1))}), 1 / p);
  call.give(call.binary(call.binary(x, Function::kDiv, norm), Function::kMask, norm));
}

void lrn(Call& call) {
  call.give(call.node(
      op::Lrn{call.integer("size"), call.real("alpha", 1e-4F), call.real("beta", 0.75F), call.real("bias", 1)},
      {call.input()}));
}

}  // namespace

Rules statistics_rules() {
  return {
      {"BatchNormalization", batch_normalization},
      {"GroupNormalization", group_normalization},
      {"InstanceNormalization", [](Call& c) { c.give(scale_channels(c, standardized(c, c.input(), 2))); }},
      {"LRN", lrn},
      {"LayerNormalization", layer_normalization},
      {"LogSoftmax", softmax<true>},
      {"LpNormalization", lp_normalization},
      {"RMSNormalization", rms_normalization},
      {"ReduceL1", [](Call& c) { c.give(sum_of(c, c.apply(float_input(c), Function::kAbs))); }},
      {"ReduceL2", [](Call& c) { c.give(c.power(sum_of(c, c.power(float_input(c), 2)), 0.5F)); }},
      {"ReduceLogSum", [](Call& c) { c.give(c.apply(sum_of(c, float_input(c)), Function::kLog)); }},
      {"ReduceLogSumExp", reduce_log_sum_exp},
      {"ReduceMax", reduce_largest<1>},
      {"ReduceMean", [](Call& c) { c.give(Reducer(c)(op::Reduction::kMean, float_input(c))); }},
      {"ReduceMin", reduce_largest<-1>},
      {"ReduceProd", reduce_product},
      {"ReduceSum", reduce_sum},
      {"ReduceSumSquare", [](Call& c) { c.give(sum_of(c, c.power(float_input(c), 2))); }},
      {"Softmax", softmax<false>},
  };
}

}  // namespace netc::onnx_import
