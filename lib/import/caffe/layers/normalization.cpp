#include "caffe/layer.h"
#include "graph/statistics.h"

namespace netc::caffe {
namespace {

// A vector has one channel.
Index channel_count(const Layer& layer) { return layer.rank(layer.bottom()) < 2 ? 1 : layer.size(layer.bottom(), 1); }

ValueId channel_weights(Layer& layer, const Filler& filler) { return layer.weights({channel_count(layer)}, filler); }

// Training measures these, and gives them no gradient.
Statistics stored_statistics(Layer& layer) {
  return {layer.detach(channel_weights(layer, {.otherwise = 0.0F})),
          layer.detach(channel_weights(layer, {.otherwise = 1.0F}))};
}

ScaleAndShift stored_affine(Layer& layer, const pb::FillerParameter& scale, const pb::FillerParameter& shift) {
  return {channel_weights(layer, weight_filler(scale, 1.0F)), channel_weights(layer, bias_filler(shift))};
}

// Caffe stores sums, and the factor to divide them by. A factor of 0 makes them 0.
Statistics divided(Layer& layer, const Statistics& sums, ValueId factor) {
  const ValueId is_zero = layer.combine(factor, Function::kEqual, layer.scalar(0));
  const ValueId inverse = layer.combine(layer.linear(is_zero, -1, 1), Function::kDiv, layer.add(factor, is_zero));
  return {layer.broadcast(sums.mean, Function::kMul, inverse), layer.broadcast(sums.variance, Function::kMul, inverse)};
}

Values batch_norm(Layer& layer) {
  const pb::BatchNormParameter& p = layer.definition().batch_norm_param();
  const std::vector<Shape> given = layer.given_shapes();
  // DIGITS and NVIDIA's early versions store the scale and bias first, and so the factor last.
  const bool is_early = given.size() == 5 && squeezed(given[4]).empty() && !squeezed(given[2]).empty();
  const bool has_fillers = p.has_scale_filler() || p.has_bias_filler();
  const bool is_nvidia = is_early || has_fillers || p.has_scale_bias();

  std::optional<ScaleAndShift> affine;
  if (is_early) affine = stored_affine(layer, p.scale_filler(), p.bias_filler());
  const Statistics stored = stored_statistics(layer);
  const ValueId factor = layer.detach(layer.weights({1}, {.otherwise = 1.0F}));
  if (!is_early && (has_fillers || p.scale_bias() || given.size() == 5))
    affine = stored_affine(layer, p.scale_filler(), p.bias_filler());

  const float eps = is_nvidia ? std::max(p.eps(), 1e-5F) : p.eps();
  const bool uses_stored = p.has_use_global_stats() && !is_nvidia ? p.use_global_stats() : !layer.is_training();
  const ValueId x = uses_stored
                        ? standardize(layer, layer.bottom(), is_nvidia ? stored : divided(layer, stored, factor), eps)
                        : standardize_by_batch(layer, layer.bottom(), eps);
  return {affine ? scale_and_shift(layer, x, *affine) : x};
}

Values bn(Layer& layer) {
  const pb::BNParameter& p = layer.definition().bn_param();
  const std::size_t given = layer.given_shapes().size();
  const bool has_pspnet_fields =
      p.has_slope_filler() || p.has_bias_filler() || p.has_frozen() || p.has_momentum() || p.has_eps();
  if (given == 0 ? has_pspnet_fields : given == 4) {
    const ScaleAndShift affine = stored_affine(layer, p.slope_filler(), p.bias_filler());
    const Statistics stored = stored_statistics(layer);
    const bool uses_stored = p.frozen() || !layer.is_training();
    return {scale_and_shift(layer,
                            uses_stored ? standardize(layer, layer.bottom(), stored, p.eps())
                                        : standardize_by_batch(layer, layer.bottom(), p.eps()),
                            affine)};
  }
  const ValueId x =
      p.bn_mode() == pb::BNParameter::INFERENCE ? layer.bottom() : standardize_by_batch(layer, layer.bottom(), 1e-9F);
  return {scale_and_shift(layer, x, stored_affine(layer, p.scale_filler(), p.shift_filler()))};
}

Values lrn(Layer& layer) {
  const pb::LRNParameter& p = layer.definition().lrn_param();
  const ValueId x = layer.bottom();
  const Index size = p.local_size();
  require(size % 2 == 1, "its local_size is {}; make it odd", size);
  if (p.norm_region() == pb::LRNParameter::ACROSS_CHANNELS)
    return {layer.node(op::Lrn{size, p.alpha(), p.beta(), p.k()}, {x})};
  return {normalize_within_channels(layer, x, {size, p.alpha(), p.beta(), 1})};
}

Values mvn(Layer& layer) {
  const pb::MVNParameter& p = layer.definition().mvn_param();
  const Shape axes = axis_range(p.across_channels() ? 1 : 2, layer.rank(layer.bottom()));
  const ValueId centred = centre(layer, layer.bottom(), axes);
  if (!p.normalize_variance()) return {centred};
  const ValueId deviation = layer.power(layer.mean(layer.square(centred), axes), 0.5F);
  return {layer.broadcast(centred, Function::kDiv, layer.linear(deviation, 1, p.eps()))};
}

Values normalize(Layer& layer) {
  const pb::NormalizeParameter& p = layer.definition().norm_param();
  const ValueId x = layer.bottom();
  const Index channels = layer.size(x, 1);
  const ValueId squares = layer.sum(layer.square(x), axis_range(1, p.across_spatial() ? layer.rank(x) : 2));
  const ValueId unit = layer.broadcast(x, Function::kMul, layer.power(layer.linear(squares, 1, p.eps()), -0.5F));
  return {layer.multiply(
      unit, layer.weights(p.channel_shared() ? Shape{} : Shape{channels}, weight_filler(p.scale_filler(), 1.0F)), 1)};
}

constexpr LayerType kNormalizationTypes[] = {
    {.name = "BatchNorm",
     .lower = batch_norm,
     .blocks = {"batch_norm_param"},
     .has_weights = true,
     .remark = "NVIDIA's five blobs too, in either order."},
    {"BN", bn, {"bn_param"}, {1}, {1}, true, "SegNet, PSPNet", "Two stored blobs mean SegNet's, and four PSPNet's."},
    {"LRN", lrn, {"lrn_param"}},
    {"MVN", mvn, {"mvn_param"}},
    {"Normalize", normalize, {"norm_param"}, {1}, {1}, true, "SSD"},
};

}  // namespace

ValueId normalize_within_channels(Builder& build, ValueId x, const op::Lrn& norm) {
  const op::Pool window{op::Pooling::kAverage, {norm.size, norm.size}, {1, 1}, {norm.size / 2, norm.size / 2}};
  const ValueId base = build.linear(build.node(window, {build.square(x)}), norm.alpha, norm.k);
  return build.multiply(x, build.power(base, -norm.beta));
}

std::span<const LayerType> normalization_layers() { return kNormalizationTypes; }

}  // namespace netc::caffe
