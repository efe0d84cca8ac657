#include <cmath>
#include <limits>

#include "caffe/layer.h"

namespace netc::caffe {
namespace {

template <Function Applied>
Values plain(Layer& layer) {
  return {layer.apply(layer.bottom(), Applied)};
}

Values relu(Layer& layer) {
  return {layer.apply(layer.bottom(), Function::kRelu, layer.definition().relu_param().negative_slope())};
}

Values relu6(Layer& layer) {
  const float slope = layer.definition().relu6_param().negative_slope();
  if (slope == 0) return {layer.apply(layer.bottom(), Function::kClip, 0, 6)};
  return {layer.apply(layer.apply(layer.bottom(), Function::kRelu, slope), Function::kClip,
                      std::numeric_limits<float>::lowest(), 6)};
}

Values prelu(Layer& layer) {
  const pb::PReLUParameter& p = layer.definition().prelu_param();
  const Index channels = layer.size(layer.bottom(), 1);
  const ValueId slopes =
      layer.weights(p.channel_shared() ? Shape{} : Shape{channels}, weight_filler(p.filler(), 0.25F));
  return {layer.combine(layer.bottom(), Function::kPrelu, slopes, 1)};
}

// Training divides each negative value by a number drawn between the bounds. This slope is the mean of its inverse.
Values insanity(Layer& layer) {
  const pb::InsanityParameter& p = layer.definition().insanity_param();
  require(p.lb() < p.ub() && p.lb() != 0 && p.ub() != 0,
          "its bounds are {} and {}; make lb less than ub, and neither 0", p.lb(), p.ub());
  if (layer.is_training()) {
    layer.warn("Caffe would draw its slopes at random here, and netc gives their mean; use the TEST phase to compare");
  }
  const double slope = std::log(std::abs(double{p.ub()} / p.lb())) / (double{p.ub()} - p.lb());
  return {layer.apply(layer.bottom(), Function::kRelu, static_cast<float>(slope))};
}

Values elu(Layer& layer) {
  return {layer.apply(layer.bottom(), Function::kElu, layer.definition().elu_param().alpha())};
}

Values swish(Layer& layer) {
  return {layer.apply(layer.bottom(), Function::kSwish, layer.definition().swish_param().beta())};
}

Values threshold(Layer& layer) {
  return {layer.apply(layer.bottom(), Function::kThreshold, layer.definition().threshold_param().threshold())};
}

Values clip(Layer& layer) {
  const pb::ClipParameter& p = layer.definition().clip_param();
  require(p.has_min() && p.has_max() && p.min() <= p.max(), "it has no range; give clip_param a min and a larger max");
  return {layer.apply(layer.bottom(), Function::kClip, p.min(), p.max())};
}

Values power(Layer& layer) {
  const pb::PowerParameter& p = layer.definition().power_param();
  return {layer.power(layer.linear(layer.bottom(), p.scale(), p.shift()), p.power())};
}

float log_of_base(float base) {
  require(base == -1 || (base > 0 && base != 1), "its base is {}; make it positive and not 1, or -1 for e", base);
  return base == -1 ? 1 : static_cast<float>(std::log(double{base}));
}

Values exponential(Layer& layer) {
  const pb::ExpParameter& p = layer.definition().exp_param();
  const float factor = p.base() == 1 ? 0 : log_of_base(p.base());
  return {layer.apply(layer.linear(layer.bottom(), p.scale() * factor, p.shift() * factor), Function::kExp)};
}

Values logarithm(Layer& layer) {
  const pb::LogParameter& p = layer.definition().log_param();
  const ValueId natural = layer.apply(layer.linear(layer.bottom(), p.scale(), p.shift()), Function::kLog);
  return {layer.linear(natural, 1 / log_of_base(p.base()))};
}

Values dropout(Layer& layer) {
  const pb::DropoutParameter& p = layer.definition().dropout_param();
  if (layer.is_training() || p.sample_weights_test()) {
    layer.warn(
        "Caffe would drop values at random here, and netc gives their mean; sample outside the net if you need to");
  }
  return {layer.linear(layer.bottom(), p.scale_train() ? 1 : 1 - p.dropout_ratio())};
}

constexpr LayerType kActivationTypes[] = {
    {"AbsVal", plain<Function::kAbs>},
    {"BNLL", plain<Function::kSoftplus>},
    {"Clip", clip, {"clip_param"}},
    {.name = "Dropout",
     .lower = dropout,
     .blocks = {"dropout_param"},
     .remark = "Never random. With Fast R-CNN's scale_train."},
    {"ELU", elu, {"elu_param"}},
    {"Exp", exponential, {"exp_param"}},
    {.name = "Insanity",
     .lower = insanity,
     .blocks = {"insanity_param"},
     .origin = "caffe-windows",
     .remark = "Never random."},
    {"Log", logarithm, {"log_param"}},
    {"Power", power, {"power_param"}},
    {.name = "PReLU", .lower = prelu, .blocks = {"prelu_param"}, .has_weights = true},
    {"ReLU", relu, {"relu_param"}},
    {.name = "ReLU6", .lower = relu6, .blocks = {"relu6_param"}, .origin = "MobileNet-YOLO"},
    {"Sigmoid", plain<Function::kSigmoid>, {"sigmoid_param"}},
    {"Swish", swish, {"swish_param"}},
    {"TanH", plain<Function::kTanh>, {"tanh_param"}},
    {"Threshold", threshold, {"threshold_param"}},
};

}  // namespace

std::span<const LayerType> activation_layers() { return kActivationTypes; }

}  // namespace netc::caffe
