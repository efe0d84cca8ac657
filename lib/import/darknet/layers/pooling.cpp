#include "darknet/layers.h"

namespace netc::darknet {
namespace {

// `padding` is that of both ends together, and the far one takes the greater half.
op::Pool window_of(Section& section, op::Pooling method) {
  const Shape strides = strides_of(section);
  const Index size = section.integer("size", section.integer("stride", 1, 1), 1);
  const Index padding = section.integer("padding", size - 1);
  return {.method = method,
          .kernel = {size, size},
          .strides = strides,
          .pads = Shape(2, padding / 2),
          .round_up = false,
          .end_pads = Shape(2, padding - padding / 2),
          .counts_pads = false};
}

// Channel c is the greatest of every so many channels from c on.
ValueId max_over_depth(Builder& b, ValueId x, Index channels) {
  const Index depth = b.size(x, 1) / channels;
  require(depth * channels == b.size(x, 1), "out_channels, {}, does not divide {} channels; correct it", channels,
          b.size(x, 1));
  return b.node(op::Reduce{op::Reduction::kMax, {1}, false}, {b.reshape(x, 1, 1, {depth, channels})});
}

}  // namespace

Shape strides_of(Section& section) {
  const Index stride = section.integer("stride", 1, 1);
  return {section.integer("stride_y", stride, 1), section.integer("stride_x", stride, 1)};
}

Blob maxpool(Net& net, Section& section) {
  const Blob input = net.previous();
  Builder b = net.begin(net.numbered("pool"), {input});
  const ValueId x = as_image(b, input);
  op::Pool pool = window_of(section, op::Pooling::kMax);
  if (section.integer("maxpool_depth", 0) != 0)
    return net.end(max_over_depth(b, x, section.integer("out_channels", 1, 1)));
  if (section.integer("antialiasing", 0) != 0) pool.strides = {1, 1};
  return net.end(b.node(pool, {x}));
}

Blob local_avgpool(Net& net, Section& section) {
  const Blob x = net.previous();
  Builder b = net.begin(net.numbered("pool"), {x});
  return net.end(b.node(window_of(section, op::Pooling::kAverage), {as_image(b, x)}));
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
