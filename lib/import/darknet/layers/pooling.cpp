#include "darknet/layers.h"

namespace netc::darknet {
namespace {

// `padding` is that of both ends together, and the far one takes the greater half.
struct PoolWindow {
  Index size;
  Shape strides;
  Index before;
  Index after;
};

PoolWindow window_of(Section& section) {
  const Shape strides = strides_of(section);
  const Index size = section.integer("size", section.integer("stride", 1, 1), 1);
  const Index padding = section.integer("padding", size - 1);
  require(padding - padding / 2 < size, "its padding, {}, leaves windows empty; keep it below twice the size", padding);
  return {size, strides, padding / 2, padding - padding / 2};
}

ValueId pool(Builder& b, ValueId x, op::Pooling method, const PoolWindow& window, Index pad, bool round_up) {
  return b.node(op::Pool{method, {window.size, window.size}, window.strides, {pad, pad}, round_up}, {x});
}

// Channel c is the greatest of every so many channels from c on.
ValueId max_over_depth(Builder& b, ValueId x, Index channels) {
  const Index depth = b.size(x, 1) / channels;
  require(depth * channels == b.size(x, 1), "out_channels, {}, does not divide {} channels; correct it", channels,
          b.size(x, 1));
  return b.reshape(b.outputs(op::TopK{1, 1}, {b.reshape(x, 1, 1, {depth, channels})})[0], 1, 2, {channels});
}

}  // namespace

Shape strides_of(Section& section) {
  const Index stride = section.integer("stride", 1, 1);
  return {section.integer("stride_y", stride, 1), section.integer("stride_x", stride, 1)};
}

Blob maxpool(Net& net, Section& section) {
  const Blob input = net.previous();
  Builder b = net.begin(net.numbered("pool"), {input});
  ValueId x = as_image(b, input);
  PoolWindow window = window_of(section);
  if (section.integer("maxpool_depth", 0) != 0)
    return net.end(max_over_depth(b, x, section.integer("out_channels", 1, 1)));
  if (section.integer("antialiasing", 0) != 0) window.strides = {1, 1};
  // At a stride of 2, rounding up is one more pixel of padding. A copy of the edge changes no maximum.
  const bool is_uneven = window.after > window.before;
  const bool rounds_up = is_uneven && window.strides == Shape{2, 2};
  if (is_uneven && !rounds_up) x = b.node(op::Pad{2, {0, 0}, {1, 1}, op::Padding::kEdge}, {x});
  return net.end(pool(b, x, op::Pooling::kMax, window, window.before, rounds_up));
}

// The padding does not count in the divisor.
Blob local_avgpool(Net& net, Section& section) {
  const Blob input = net.previous();
  Builder b = net.begin(net.numbered("pool"), {input});
  const ValueId x = as_image(b, input);
  const PoolWindow window = window_of(section);
  const auto average = [&](ValueId values) {
    const op::Pad zeros{2, {window.before, window.before}, {window.after, window.after}};
    return pool(b, b.node(zeros, {values}), op::Pooling::kAverage, window, 0, false);
  };
  const ValueId ones = b.linear(b.node(op::Positions{0}, {b.mean(x, {0, 1})}), 0, 1);
  return net.end(b.broadcast(average(x), Function::kDiv, average(ones)));
}

Blob avgpool(Net& net, Section& /*section*/) {
  const Blob x = net.previous();
  Builder b = net.begin(net.numbered("avgpool"), {x});
  Blob y = net.end(b.node(op::Pool{.method = op::Pooling::kAverage, .bins = 1}, {as_image(b, x)}));
  y.is_pooled = true;
  return y;
}

Blob upsample(Net& net, Section& section) {
  const Blob x = net.previous();
  Builder b = net.begin(net.numbered("upsample"), {x});
  const ValueId zoomed = b.node(op::Resize{.zoom = section.integer("stride", 2, 1)}, {as_image(b, x)});
  return net.end(b.linear(zoomed, section.number("scale", 1)));
}

Blob blur(Net& net, Section& section, const Blob& x) {
  const Index kind = section.integer("antialiasing", 0);
  if (kind == 0) return x;
  Builder b = net.begin(net.numbered("blur"), {x}, "antialiasing");
  const std::vector<float> taps = kind == 2 ? std::vector{0.5F, 0.5F} : std::vector{0.25F, 0.5F, 0.25F};
  const Index size = std::ssize(taps);
  const Index channels = b.size(x.value, 1);
  std::vector<float> kernels(channels * size * size);
  for (Index i = 0; i < std::ssize(kernels); ++i) kernels[i] = taps[i / size % size] * taps[i % size];
  const op::Conv op{{strides_of(section), Shape(2, size - 2), {1, 1}, channels}};
  return net.end(b.node(op, {x.value, b.constant(Tensor({channels, 1, size, size}, kernels)),
                             b.constant(Tensor::filled({channels}, 0))}));
}

}  // namespace netc::darknet
