#include "gradient/rules.h"
#include "graph/axis_order.h"

namespace netc::gradient {
namespace {

// How much longer `whole` is than `part` at the far end of each axis from `axis` on.
Shape margins_after(const Shape& whole, const Shape& part, Index axis, Shape before) {
  for (Index i = 0; i < std::ssize(before); ++i) before[i] = whole[axis + i] - part[axis + i] - before[i];
  return before;
}

}  // namespace

void rule(Backward& b, const op::Reshape& /*op*/) { b.give(b.input(), b.reshape_to(b.dy(), b.shape(b.input()))); }

void rule(Backward& b, const op::Transpose& op) { b.give(b.input(), b.transpose(b.dy(), inverse_of(op.order))); }

void rule(Backward& b, const op::Split& op) {
  Values parts;
  for (Index i = 0; i < op.parts; ++i) parts.push_back(b.dy(i));
  b.give(b.input(), b.concat(parts, op.axis));
}

void rule(Backward& b, const op::Concat& op) {
  const Shape whole = b.shape(b.output());
  Shape before(whole.size() - op.axis);
  for (const ValueId part : b.forward().inputs) {
    const op::Crop crop{op.axis, before, margins_after(whole, b.shape(part), op.axis, before)};
    if (b.wants(part)) b.give(part, b.node(crop, {b.dy()}));
    before[0] += b.size(part, op.axis);
  }
}

void rule(Backward& b, const op::Crop& op) {
  const Shape after = margins_after(b.shape(b.input()), b.shape(b.output()), op.axis, op.before);
  b.give(b.input(), b.node(op::Pad{op.axis, op.before, after}, {b.dy()}));
}

void rule(Backward& b, const op::Pad& op) {
  if (op.mode != op::Padding::kConstant) b.refuse();
  const Shape after = margins_after(b.shape(b.output()), b.shape(b.input()), op.axis, op.before);
  b.give(b.input(), b.node(op::Crop{op.axis, op.before, after}, {b.dy()}));
}

// A lookup of rows is a product with a matrix that has a 1 for each index.
void rule(Backward& b, const op::Gather& op) {
  const Node* chooser = b.tape().writer(b.input(1));
  if (op.axis != 0 || (chooser != nullptr && has_counted_outputs(chooser->op))) b.refuse();
  const Shape table = b.shape(b.input());
  const Index count = element_count(b.shape(b.input(1)));
  const ValueId rows = b.node(op::Positions{1}, {b.constant(Tensor::shape_only({count, table[0]}))});
  const ValueId past = b.subtract(rows, b.reshape_to(b.input(1), {count}));  // An index is rounded down.
  const ValueId picks = b.subtract(b.apply(past, Function::kThreshold, -1), b.apply(past, Function::kThreshold));
  const ValueId dy = b.reshape_to(b.dy(), {count, element_count(table, 1, std::ssize(table))});
  b.give(b.input(), b.reshape_to(b.node(op::FilterGradient{}, {dy, picks}), table));
}

}  // namespace netc::gradient
