#include <algorithm>

#include "caffe/layer.h"
#include "dnnmark/dnnmark.h"
#include "dnnmark/sections.h"
#include "graph/random_weights.h"
#include "graph/statistics.h"

// The layers compute what they do while a net is trained. Those with a product have no bias.
namespace netc::dnnmark {
namespace {

using caffe::Layer;
using caffe::LayerType;

// DNNMark gives its clipped ReLU a ceiling of 0, which would leave the next layer nothing but zeros.
constexpr float kReluCeiling = 6;

Shape both_axes(const Settings& settings, const std::string& key) {
  return {settings.at(key + "_h").get<Index>(), settings.at(key + "_w").get<Index>()};
}

// A fully connected layer gives rows, which count as images of one pixel.
ValueId images(Layer& layer) {
  return layer.rank(layer.bottom()) == 4 ? layer.bottom() : layer.reshape(layer.bottom(), 2, 0, {1, 1});
}

Shape item_shape(const Layer& layer) {
  const Shape shape = layer.shape(layer.bottom());
  return {shape.begin() + 1, shape.end()};
}

ValueId activation(Layer& layer, const Settings& settings) {
  const std::string mode = settings.at("activation_mode");
  if (mode == "clipped_relu") return layer.apply(layer.bottom(), Function::kClip, 0, kReluCeiling);
  return layer.apply(layer.bottom(), mode == "sigmoid"     ? Function::kSigmoid
                                     : mode == "tanh"      ? Function::kTanh
                                     : mode == "soft_relu" ? Function::kSoftplus
                                                           : Function::kRelu);
}

ValueId batch_norm(Layer& layer, const Settings& settings) {
  const bool is_spatial = settings.at("batchnorm_mode") == "spatial";
  const Shape each = is_spatial ? Shape{layer.size(layer.bottom(), 1)} : item_shape(layer);
  const ValueId scale = layer.weights(each, {.otherwise = 1.0F});
  const ValueId shift = layer.weights(each, {.otherwise = 0.0F, .is_bias = true});
  const float epsilon = settings.at("epsilon");
  const ValueId standard = is_spatial ? standardize_by_batch(layer, layer.bottom(), epsilon)
                                      : standardize_over(layer, layer.bottom(), {0}, epsilon);
  return layer.add(layer.multiply(standard, scale, 1), shift, 1);
}

ValueId bypass(Layer& layer, const Settings& /*settings*/) {
  return layer.apply(layer.bottom(), Function::kLinear, 1, 0);
}

// A true convolution differs from a cross-correlation only in the order of its weights, and these are random.
ValueId convolution(Layer& layer, const Settings& settings) {
  const ValueId x = images(layer);
  const Index outputs = settings.at("num_output");
  const op::Filter filter{both_axes(settings, "stride"), both_axes(settings, "pad"), {1, 1}};
  const bool is_transposed = settings.at("conv_mode") == "transpose";
  Shape shape = both_axes(settings, "kernel_size");
  shape.insert(shape.begin(), {outputs, layer.size(x, 1)});
  if (is_transposed) std::swap(shape[0], shape[1]);
  const Values inputs{x, layer.weights(shape, {}), layer.zeros(outputs)};
  return is_transposed ? layer.node(op::ConvTranspose{filter}, inputs) : layer.node(op::Conv{filter}, inputs);
}

// The mask is drawn once, and serves every item, so that the net takes any batch and gives the same on every device.
ValueId dropout(Layer& layer, const Settings& settings) {
  const float dropped = settings.at("dropout_probability");
  const std::uint64_t seed = settings.at("random_seed");
  const Shape shape = item_shape(layer);
  const ValueId mask = layer.table(shape, [=] {
    Tensor factors = Tensor::uninitialized(shape);
    Draws draws(seed);
    for (float& factor : factors.writable()) factor = draws.uniform(0, 1) < dropped ? 0 : 1 / (1 - dropped);
    return factors;
  });
  return layer.multiply(layer.bottom(), mask, 1);
}

ValueId fully_connected(Layer& layer, const Settings& settings) {
  const Index outputs = settings.at("num_output");
  const ValueId weights = layer.weights({outputs, element_count(item_shape(layer))}, {});
  return layer.node(op::MatMul{}, {layer.bottom(), layer.transpose(weights, {1, 0}), layer.zeros(outputs)});
}

ValueId lrn(Layer& layer, const Settings& settings) {
  const op::Lrn norm{settings.at("local_size"), settings.at("alpha"), settings.at("beta"), settings.at("k")};
  require(norm.size % 2 == 1, "its local_size is {}; make it odd", norm.size);
  const ValueId x = images(layer);
  return settings.at("lrn_mode") == "within_channel" ? caffe::normalize_within_channels(layer, x, norm)
                                                     : layer.node(norm, {x});
}

ValueId pooling(Layer& layer, const Settings& settings) {
  const std::string mode = settings.at("pool_mode");
  const op::Pool pool{mode == "max" ? op::Pooling::kMax : op::Pooling::kAverage, both_axes(settings, "kernel_size"),
                      both_axes(settings, "stride"), both_axes(settings, "pad")};
  const ValueId x = images(layer);
  const ValueId pooled = layer.node(pool, {x});
  if (mode == "max" || mode == "avg_include_padding" || pool.pads == Shape{0, 0}) return pooled;
  // The average of ones is the share of each window that is no padding. It folds once the sizes are known.
  const ValueId ones = layer.linear(layer.node(op::Positions{}, {x}), 0, 1);
  return layer.combine(pooled, Function::kDiv, layer.node(pool, {ones}));
}

// The logarithm of a Softmax's result would be infinite wherever that is too small for a float. Any value near the
// largest keeps the powers in range, and the mean that the Softmax weights is within log(classes) of it.
ValueId log_softmax(Layer& layer, ValueId x) {
  const ValueId near_largest = layer.sum(layer.multiply(layer.node(op::Softmax{}, {x}), x), {1});
  const ValueId shifted = layer.broadcast(x, Function::kAdd, near_largest, -1);
  const ValueId total = layer.sum(layer.apply(shifted, Function::kExp), {1});
  return layer.broadcast(shifted, Function::kAdd, layer.apply(total, Function::kLog), -1);
}

ValueId softmax(Layer& layer, const Settings& settings) {
  const bool flattens = settings.at("softmax_mode") == "instance" && layer.rank(layer.bottom()) > 2;
  const ValueId x = flattens ? layer.flatten(layer.bottom(), 1) : layer.bottom();
  const ValueId y = settings.at("softmax_algo") == "log" ? log_softmax(layer, x) : layer.node(op::Softmax{}, {x});
  return flattens ? layer.reshape_like(y, layer.bottom()) : y;
}

template <ValueId (*Lower)(Layer&, const Settings&)>
Values with_settings(Layer& layer) {
  return {Lower(layer, layer.parameters())};
}

constexpr LayerType kSectionTypes[] = {
    {"Activation", with_settings<activation>},
    {"BatchNorm", with_settings<batch_norm>},
    {"Bypass", with_settings<bypass>},
    {"Convolution", with_settings<convolution>},
    {"Dropout", with_settings<dropout>},
    {"FullyConnected", with_settings<fully_connected>},
    {"LRN", with_settings<lrn>},
    {"Pooling", with_settings<pooling>},
    {"Softmax", with_settings<softmax>},
};

}  // namespace

const LayerType* find_layer_type(std::string_view section) {
  const LayerType* type = std::ranges::find(kSectionTypes, section, &LayerType::name);
  return type == std::end(kSectionTypes) ? nullptr : type;
}

}  // namespace netc::dnnmark
