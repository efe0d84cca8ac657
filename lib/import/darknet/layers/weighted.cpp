#include <algorithm>

#include "darknet/layers.h"

// The blobs of each layer are in OpenCV's order, which is not the file's.
namespace netc::darknet {
namespace {

// Mean, variance and scale.
std::vector<Slot> reserve_statistics(Weights& weights, Index channels) {
  const Slot scale = weights.reserve({channels}, Role::kFactor);
  const Slot mean = weights.reserve({channels}, Role::kShift);
  return {mean, weights.reserve({channels}, Role::kVariance), scale};
}

Values attach_all(Net& net, std::vector<Slot> slots, const Slot& bias) {
  slots.push_back(bias);
  return map_each(slots, [&](const Slot& slot) { return net.weights.attach(net.graph, slot); });
}

// `blobs` are the mean, the variance, the scale and the bias.
ValueId normalize(Builder& b, ValueId x, std::span<const ValueId> blobs) {
  const ValueId factor = b.multiply(b.power(b.linear(blobs[1], 1, kVarianceEpsilon), -0.5F), blobs[2]);
  return b.add(b.multiply(x, factor, 1), b.subtract(blobs[3], b.multiply(blobs[0], factor)), 1);
}

// The matrix, and a bias that is 0 if batch normalization brings its own.
Values attach_product(Net& net, Builder& b, const Slot& matrix, const Slot& bias, bool is_normalized) {
  require_channels(bias.shape[0]);
  if (!is_normalized) return attach_all(net, {matrix}, bias);
  return {net.weights.attach(net.graph, matrix), b.constant(Tensor::filled(bias.shape, 0))};
}

op::Conv convolution_of(Section& section, Index size) {
  section.refuse("binary", "binary weights");
  section.refuse("xnor", "binary weights and inputs");
  section.refuse("bin_output", "binary outputs");
  section.refuse("coordconv", "coordinates in place of channels");
  const Index given_padding = section.integer("padding", 0);
  const Index padding = section.integer("pad", 0) != 0 ? size / 2 : given_padding;
  const Index given_dilation = section.integer("dilation", 1, 1);
  const Index dilation = size == 1 ? 1 : given_dilation;
  require(dilation == 1 || 2 * padding == size - 1, "a dilated kernel must be odd and padded; set pad=1");
  const Shape strides = strides_of(section);
  return {{.strides = section.integer("antialiasing", 0) != 0 ? Shape{1, 1} : strides,
           .pads = {padding * dilation, padding * dilation},
           .dilations = {dilation, dilation},
           .groups = section.integer("groups", 1, 1)}};
}

}  // namespace

Blob convolutional(Net& net, Section& section) {
  const Blob x = net.previous();
  Builder b = net.begin(net.numbered("conv"), {x});
  const Index filters = section.integer("filters", 1, 1);
  const Index size = section.integer("size", 1, 1);
  const op::Conv op = convolution_of(section, size);
  const Index channels = b.size(x.value, 1);
  require(channels % op.groups == 0, "{} groups do not divide its input's {} channels; correct groups", op.groups,
          channels);
  const Shape shape{filters, channels / op.groups, size, size};
  const bool is_normalized = section.integer("batch_normalize", 0) + section.integer("cbn", 0) != 0;
  const bool is_flipped = section.integer("flipped", 0) != 0;

  Values blobs;
  std::vector<Slot> statistics;
  Slot bias;
  if (section.has("share_index")) {
    blobs = net.earlier(section.integer("share_index", 0, -kMaxElements)).weights;
    require(!blobs.empty() && b.shape(blobs[0]) == shape,
            "share_index names no convolution with weights of {}; correct it", to_string(shape));
  } else {
    bias = net.weights.reserve({filters}, Role::kShift);
    if (is_normalized) statistics = reserve_statistics(net.weights, filters);
    blobs = attach_product(net, b, net.weights.reserve(shape, Role::kMatrix, is_flipped), bias, is_normalized);
  }
  Blob y = net.end(b.node(op, {as_image(b, x), blobs[0], blobs[1]}));
  if (!statistics.empty() || blobs.size() > 2) {
    Builder next = net.begin(net.numbered("bn"), {y}, "batchnorm");
    if (!statistics.empty()) std::ranges::copy(attach_all(net, statistics, bias), std::back_inserter(blobs));
    y = net.end(normalize(next, y.value, std::span(blobs).subspan(2)));
  }
  y.weights = std::move(blobs);
  return y;
}

Blob connected(Net& net, Section& section) {
  const Blob x = net.previous();
  Builder b = net.begin(net.numbered("fullyConnected"), {x});
  const Index outputs = section.integer("output", 1, 1);
  const bool is_normalized = section.integer("batch_normalize", 0) != 0;
  const Slot bias = net.weights.reserve({outputs}, Role::kShift);
  const Slot matrix = net.weights.reserve({outputs, element_count(b.shape(x.value))}, Role::kMatrix, net.is_transposed);
  const Values blobs = attach_product(net, b, matrix, bias, is_normalized);
  Blob y = net.end(b.node(op::MatMul{}, {x.value, b.transpose(blobs[0], {1, 0}), blobs[1]}));
  if (!is_normalized) return y;
  Builder next = net.begin(net.numbered("bn"), {y}, "batchnorm");
  return net.end(normalize(next, y.value, attach_all(net, reserve_statistics(net.weights, outputs), bias)));
}

Blob batchnorm(Net& net, Section& /*section*/) {
  const Blob x = net.previous();
  Builder b = net.begin(net.numbered("bn"), {x});
  const Slot bias = net.weights.reserve({b.size(x.value, 1)}, Role::kShift);
  return net.end(normalize(b, x.value, attach_all(net, reserve_statistics(net.weights, bias.shape[0]), bias)));
}

}  // namespace netc::darknet
