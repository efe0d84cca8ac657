#include <limits>

#include "caffe/layer.h"
#include "graph/labels.h"

namespace netc::caffe {
namespace {

using Loss = pb::LossParameter;

constexpr float kLeastProbability = 1e-20F;

ValueId at_least(Layer& layer, ValueId x, float least) {
  return layer.apply(x, Function::kClip, least, std::numeric_limits<float>::max());
}

ValueId minus_log(Layer& layer, ValueId x, float least) {
  return layer.linear(layer.apply(at_least(layer, x, least), Function::kLog), -1);
}

ValueId total(Layer& layer, ValueId x) { return layer.sum(x, axis_range(0, layer.rank(x)), false); }

// The total, over the number of items, which the first `axes` axes count.
ValueId total_per_item(Layer& layer, ValueId x, Index axes = 1) {
  return layer.mean(layer.sum(x, axis_range(axes, layer.rank(x)), false), axis_range(0, std::min(axes, layer.rank(x))),
                    false);
}

// 1 for each label that counts, and 0 for one that is ignored.
template <class Parameter>
ValueId counted(Layer& layer, ValueId labels, const Parameter& p) {
  if (!p.has_ignore_label()) return layer.linear(layer.detach(labels), 0, 1);
  return layer.linear(layer.combine(labels, Function::kEqual, layer.scalar(static_cast<float>(p.ignore_label()))), -1,
                      1);
}

// The mean of the values that count, or 0 if none does.
ValueId counted_mean(Layer& layer, ValueId x, ValueId counts, const Shape& axes) {
  return layer.combine(layer.sum(layer.multiply(x, counts), axes, false), Function::kDiv,
                       at_least(layer, layer.sum(counts, axes, false), 1));
}

ValueId normalized(Layer& layer, ValueId losses, ValueId labels, Index item_axes, Loss::NormalizationMode otherwise) {
  const Loss& p = layer.definition().loss_param();
  const auto mode = p.has_normalization() ? p.normalization()
                    : !p.has_normalize()  ? otherwise
                    : p.normalize()       ? Loss::VALID
                                          : Loss::BATCH_SIZE;
  require(mode != Loss::PRE_FIXED, "R-FCN's PRE_FIXED is not supported; choose another normalization");
  const ValueId counts = counted(layer, labels, p);
  if (mode == Loss::VALID) return counted_mean(layer, losses, counts, axis_range(0, layer.rank(losses)));
  const ValueId kept = layer.multiply(losses, counts);
  return mode == Loss::NONE ? total(layer, kept)
                            : total_per_item(layer, kept, mode == Loss::FULL ? layer.rank(kept) : item_axes);
}

Values softmax_loss(Layer& layer) {
  const Labels labels(layer, layer.bottom(), layer.bottom(1), layer.definition().softmax_param().axis());
  const ValueId probabilities = layer.node(op::Softmax{labels.axis}, {layer.bottom()});
  const ValueId losses = minus_log(layer, labels.pick(layer, probabilities), std::numeric_limits<float>::min());
  return {normalized(layer, losses, labels.values, labels.axis, Loss::VALID), probabilities};
}

Values infogain_loss(Layer& layer) {
  require(layer.bottom_count() == 3, "it would read its matrix from another file; give the matrix as a third bottom");
  const Labels labels(layer, layer.bottom(), layer.bottom(1), layer.definition().infogain_loss_param().axis());
  const ValueId probabilities = layer.node(op::Softmax{labels.axis}, {layer.bottom()});
  const ValueId matrix = layer.reshape(layer.detach(layer.bottom(2)), 0, layer.rank(layer.bottom(2)) - 1, {-1});
  const ValueId row_numbers =
      layer.multiply(labels.values, counted(layer, labels.values, layer.definition().loss_param()));
  const ValueId rows = layer.node(op::Gather{0}, {matrix, row_numbers});
  Shape order = axis_range(0, layer.rank(rows));
  std::swap(order[labels.axis], order.back());
  const ValueId gains = layer.reshape_like(layer.transpose(rows, order), probabilities);
  const ValueId losses =
      layer.sum(layer.multiply(minus_log(layer, probabilities, kLeastProbability), gains), {labels.axis});
  return {normalized(layer, losses, labels.values, labels.axis, Loss::VALID), probabilities};
}

Values multinomial_loss(Layer& layer) {
  const ValueId probabilities = layer.flatten(layer.bottom(), 1);
  return {total_per_item(layer,
                         minus_log(layer, Labels(layer, probabilities, layer.bottom(1), 1).pick(layer, probabilities),
                                   kLeastProbability))};
}

Values hinge_loss(Layer& layer) {
  const ValueId scores = layer.flatten(layer.bottom(), 1);
  const ValueId signs = layer.linear(Labels(layer, scores, layer.bottom(1), 1).one_hot, -2, 1);
  const ValueId margins = layer.apply(layer.linear(layer.multiply(scores, signs), 1, 1), Function::kRelu);
  const bool squares = layer.definition().hinge_loss_param().norm() == pb::HingeLossParameter::L2;
  return {total_per_item(layer, squares ? layer.square(margins) : margins)};
}

Values sigmoid_loss(Layer& layer) {
  const ValueId x = layer.bottom();
  const ValueId targets = layer.reshape_like(layer.detach(layer.bottom(1)), x);
  const ValueId softplus = layer.apply(x, Function::kSoftplus);
  return {normalized(layer, layer.subtract(softplus, layer.multiply(x, targets)), targets, 1, Loss::BATCH_SIZE)};
}

ValueId squared_differences(Layer& layer) {
  return layer.square(layer.subtract(layer.bottom(0), layer.reshape_like(layer.bottom(1), layer.bottom(0))));
}

Values euclidean_loss(Layer& layer) { return {layer.linear(total_per_item(layer, squared_differences(layer)), 0.5F)}; }

Values contrastive_loss(Layer& layer) {
  const pb::ContrastiveLossParameter& p = layer.definition().contrastive_loss_param();
  const ValueId squares = layer.sum(squared_differences(layer), axis_range(1, layer.rank(layer.bottom())));
  const ValueId gap =
      layer.apply(layer.linear(layer.power(squares, p.legacy_version() ? 1 : 0.5F), -1, p.margin()), Function::kRelu);
  const ValueId labels = layer.reshape_like(layer.bottom(2), squares);
  const ValueId differs = layer.combine(labels, Function::kEqual, layer.scalar(0));
  const ValueId apart = layer.multiply(p.legacy_version() ? gap : layer.square(gap), differs);
  return {layer.linear(total_per_item(layer, layer.add(apart, layer.multiply(squares, layer.linear(differs, -1, 1)))),
                       0.5F)};
}

Values accuracy(Layer& layer) {
  const pb::AccuracyParameter& p = layer.definition().accuracy_param();
  const ValueId scores = layer.bottom();
  const Labels labels(layer, scores, layer.bottom(1), p.axis());
  const ValueId hits = labels.hits(layer, scores, p.top_k());
  const ValueId counts = counted(layer, labels.values, p);
  Shape axes = axis_range(0, layer.rank(scores));
  const ValueId overall = counted_mean(layer, hits, counts, axes);
  std::erase(axes, labels.axis);
  const ValueId class_hits = layer.broadcast(labels.one_hot, Function::kMul, hits);
  return {overall, counted_mean(layer, class_hits, layer.broadcast(labels.one_hot, Function::kMul, counts), axes)};
}

// A loss need not name its top.
constexpr LayerType kLossTypes[] = {
    {"Accuracy", accuracy, {"accuracy_param"}, {2}, {0, 2}},
    {"ContrastiveLoss", contrastive_loss, {"contrastive_loss_param"}, {3}, {0, 1}},
    {"EuclideanLoss", euclidean_loss, {}, {2}, {0, 1}},
    {"HingeLoss", hinge_loss, {"hinge_loss_param"}, {2}, {0, 1}},
    {.name = "InfogainLoss",
     .lower = infogain_loss,
     .blocks = {"infogain_loss_param", "loss_param"},
     .bottoms = {2, 3},
     .tops = {0, 2},
     .remark = "Only with its matrix as a third bottom."},
    {"MultinomialLogisticLoss", multinomial_loss, {}, {2}, {0, 1}},
    {"SigmoidCrossEntropyLoss", sigmoid_loss, {"loss_param"}, {2}, {0, 1}},
    {"SoftmaxWithLoss", softmax_loss, {"softmax_param", "loss_param"}, {2}, {0, 2}},
};

}  // namespace

std::span<const LayerType> loss_layers() { return kLossTypes; }

}  // namespace netc::caffe
