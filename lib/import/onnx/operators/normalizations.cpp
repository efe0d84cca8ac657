#include "onnx_import/rules.h"

namespace netc::onnx_import {
namespace {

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

Rules normalization_rules() {
  return {
      {"BatchNormalization", batch_normalization},
      {"GroupNormalization", group_normalization},
      {"InstanceNormalization", [](Call& c) { c.give(scale_channels(c, standardized(c, c.input(), 2))); }},
      {"LRN", lrn},
      {"LayerNormalization", layer_normalization},
      {"LogSoftmax", softmax<true>},
      {"LpNormalization", lp_normalization},
      {"RMSNormalization", rms_normalization},
      {"Softmax", softmax<false>},
  };
}

}  // namespace netc::onnx_import
