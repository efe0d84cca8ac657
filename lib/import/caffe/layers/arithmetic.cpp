#include "caffe/layer.h"

namespace netc::caffe {
namespace {

Values eltwise(Layer& layer) {
  using Parameter = pb::EltwiseParameter;
  const Parameter& p = layer.definition().eltwise_param();
  require(p.coeff().empty() || p.coeff_size() == layer.bottom_count(),
          "it has {} coefficients for {} bottoms; give one for each", p.coeff_size(), layer.bottom_count());
  require(p.coeff().empty() || p.operation() != Parameter::PROD, "a product takes no coefficients; remove them");
  const bool is_sum = p.operation() == Parameter::SUM;
  const auto coefficient = [&](int i) { return is_sum && !p.coeff().empty() ? p.coeff(i) : 1; };
  const Function function = is_sum ? Function::kAdd : p.operation() == Parameter::MAX ? Function::kMax : Function::kMul;
  ValueId result = layer.linear(layer.bottom(), coefficient(0));
  for (int i = 1; i < layer.bottom_count(); ++i) {
    require(layer.shape(layer.bottom(i)) == layer.shape(result), "its bottoms differ in shape: {} and {}",
            to_string(layer.shape(result)), to_string(layer.shape(layer.bottom(i))));
    result = layer.combine(result, function, layer.bottom(i), 0, coefficient(i));
  }
  return {result};
}

struct Operand {
  ValueId value;
  Index axis;
};

// Of Scale or Bias: the second bottom, or else a blob.
template <class Parameter>
Operand operand(Layer& layer, const Parameter& p, float neutral) {
  const ValueId x = layer.bottom();
  if (layer.bottom_count() == 2)
    return {layer.bottom(1), layer.rank(layer.bottom(1)) == 0 ? 0 : layer.axis(x, p.axis())};
  const Shape shape = layer.shape(x);
  const Index axis = p.num_axes() == 0 ? 0 : layer.axis(x, p.axis());
  const Index end = p.num_axes() == -1 ? layer.rank(x) : axis + p.num_axes();
  require(end >= axis && end <= layer.rank(x), "its input {} lacks {} axes from axis {} on; correct num_axes",
          to_string(shape), p.num_axes(), axis);
  return {layer.weights({shape.begin() + axis, shape.begin() + end}, weight_filler(p.filler(), neutral)), axis};
}

Values scale(Layer& layer) {
  const pb::ScaleParameter& p = layer.definition().scale_param();
  const Operand factor = operand(layer, p, 1);
  const ValueId scaled = layer.multiply(layer.bottom(), factor.value, factor.axis);
  if (!p.bias_term()) return {scaled};
  return {layer.add(scaled, layer.weights(layer.shape(factor.value), bias_filler(p.bias_filler())), factor.axis)};
}

Values bias(Layer& layer) {
  const Operand shift = operand(layer, layer.definition().bias_param(), 0);
  return {layer.add(layer.bottom(), shift.value, shift.axis)};
}

Values axpy(Layer& layer) {
  const ValueId gains = layer.reshape(layer.bottom(0), 2, layer.rank(layer.bottom(0)) - 2, {});
  require(layer.shape(layer.bottom(1)) == layer.shape(layer.bottom(2)), "its second and third bottoms differ in shape");
  return {layer.add(layer.multiply(layer.bottom(1), gains), layer.bottom(2))};
}

Values reduction(Layer& layer) {
  using Parameter = pb::ReductionParameter;
  const Parameter& p = layer.definition().reduction_param();
  ValueId x = layer.bottom();
  const Shape axes = axis_range(layer.axis(x, p.axis()), layer.rank(x));
  if (p.operation() == Parameter::ASUM) x = layer.apply(x, Function::kAbs);
  if (p.operation() == Parameter::SUMSQ) x = layer.square(x);
  return {layer.linear(p.operation() == Parameter::MEAN ? layer.mean(x, axes, false) : layer.sum(x, axes, false),
                       p.coeff())};
}

Values softmax(Layer& layer) {
  return {
      layer.node(op::Softmax{layer.axis(layer.bottom(), layer.definition().softmax_param().axis())}, {layer.bottom()})};
}

Values argmax(Layer& layer) {
  const pb::ArgMaxParameter& p = layer.definition().argmax_param();
  const ValueId x = layer.bottom();
  if (p.has_axis()) return {layer.outputs(op::TopK{layer.axis(x, p.axis()), p.top_k()}, {x})[p.out_max_val() ? 0 : 1]};
  const Values best = layer.outputs(op::TopK{1, p.top_k()}, {layer.flatten(x, 1)});
  Shape sizes(std::max<Index>(layer.rank(x), 3) - 1, 1);
  sizes[0] = p.out_max_val() ? 2 : 1;
  sizes[1] = p.top_k();
  return {layer.reshape(p.out_max_val() ? layer.concat({best[1], best[0]}, 1) : best[1], 1, 1, sizes)};
}

constexpr LayerType kArithmeticTypes[] = {
    {"ArgMax", argmax, {"argmax_param"}},          {.name = "Axpy", .lower = axpy, .bottoms = {3}, .origin = "SENet"},
    {"Bias", bias, {"bias_param"}, {1, 2}},        {"Eltwise", eltwise, {"eltwise_param"}, {2, kAny}},
    {"Reduction", reduction, {"reduction_param"}}, {"Scale", scale, {"scale_param"}, {1, 2}},
    {"Softmax", softmax, {"softmax_param"}},
};

}  // namespace

std::span<const LayerType> arithmetic_layers() { return kArithmeticTypes; }

}  // namespace netc::caffe
