#include <algorithm>

#include "gradient/rules.h"

namespace netc::gradient {
namespace {

void give_to_bias(Backward& b, Index channel_axis) {
  const ValueId bias = b.input(kBiasInput);
  if (!b.wants(bias)) return;
  Shape axes = axis_range(0, b.rank(b.output()));
  std::erase(axes, channel_axis);
  b.give(bias, b.sum(b.dy(), axes, false));
}

// The wide side is a Conv's input, or a ConvTranspose's output.
void give_to_filter(Backward& b, const op::Filter& op, ValueId wide, ValueId narrow) {
  if (!op.epilogue.empty()) b.refuse();
  give_to_bias(b, b.rank(wide) - std::ssize(op.strides) - 1);
  const ValueId weights = b.input(kWeightsInput);
  if (!b.wants(weights)) return;
  const Shape shape = b.shape(weights);
  const op::FilterGradient gradient{{shape.begin() + 2, shape.end()}, op.strides, op.pads, op.dilations, op.groups};
  b.give(weights, b.node(gradient, {wide, narrow}));
}

ValueId no_bias(Backward& b, const op::Filter& op) { return b.zeros({b.size(b.input(), -1 - std::ssize(op.strides))}); }

bool is_zero(const Shape& sizes) { return std::ranges::count(sizes, 0) == std::ssize(sizes); }

}  // namespace

void rule(Backward& b, const op::Conv& op) {
  const ValueId x = b.input();
  give_to_filter(b, op, x, b.dy());
  if (!b.wants(x)) return;

  // A stride may leave some positions at the far end unread, and the transposed convolution then ends short of them.
  const Index first_axis = b.rank(x) - std::ssize(op.strides);
  op::ConvTranspose transposed{op};
  const Shape none(op.strides.size());
  op::Pad missing{first_axis, none, none};
  op::Crop excess{first_axis, none, none};
  for (Index i = 0; i < std::ssize(op.strides); ++i) {
    const Index extent = op.dilations[i] * (b.size(b.input(kWeightsInput), 2 + i) - 1) + 1;
    const Index unread = (b.size(x, first_axis + i) + 2 * op.pads[i] - extent) % op.strides[i];
    excess.before[i] = std::min(unread, op.pads[i]);
    missing.after[i] = unread - excess.before[i];
    transposed.pads[i] -= excess.before[i];
  }
  ValueId dx = b.node(transposed, {b.dy(), b.input(kWeightsInput), no_bias(b, op)});
  if (!is_zero(missing.after)) dx = b.node(missing, {dx});
  b.give(x, is_zero(excess.before) ? dx : b.node(excess, {dx}));
}

void rule(Backward& b, const op::ConvTranspose& op) {
  const ValueId x = b.input();
  give_to_filter(b, op, b.dy(), x);
  if (b.wants(x)) b.give(x, b.node(op::Conv{op}, {b.dy(), b.input(kWeightsInput), no_bias(b, op)}));
}

void rule(Backward& b, const op::MatMul& op) {
  if (!op.epilogue.empty()) b.refuse();
  give_to_bias(b, op.axis);
  const ValueId x = b.input();
  const ValueId weights = b.input(kWeightsInput);
  // InnerProduct mostly stores outputs x inputs, which is the order that both gradients want.
  const Node* writer = b.tape().writer(weights);
  const auto* transpose = writer == nullptr ? nullptr : std::get_if<op::Transpose>(&writer->op);
  const bool is_transposed = transpose != nullptr && transpose->order == Shape{1, 0};
  const ValueId stored = is_transposed ? writer->inputs[0] : weights;
  if (b.wants(stored)) {
    const ValueId rows = b.flatten(x, op.axis);
    b.give(stored, b.node(op::FilterGradient{}, is_transposed ? Values{rows, b.dy()} : Values{b.dy(), rows}));
  }
  if (!b.wants(x)) return;
  const Values inputs{b.dy(), is_transposed ? stored : b.transpose(weights, {1, 0}), b.zeros({b.size(weights, 0)})};
  b.give(x, b.reshape_to(b.node(op::MatMul{op.axis}, inputs), b.shape(x)));
}

}  // namespace netc::gradient
