#include "graph/labels.h"

namespace netc {

Labels::Labels(Builder& build, ValueId scores, ValueId classes, Index class_axis)
    : axis(build.axis(scores, class_axis)) {
  const ValueId positions = build.node(op::Positions{axis}, {scores});
  values = build.reshape_like(classes, build.sum(positions, {axis}));
  one_hot = build.broadcast(positions, Function::kEqual, values);
}

ValueId Labels::hits(Builder& build, ValueId scores, Index top_k) const {
  const ValueId leads = build.linear(build.broadcast(scores, Function::kAdd, pick(build, scores), -1), -1);
  const ValueId rank = build.sum(build.linear(build.apply(leads, Function::kThreshold), -1, 1), {axis});
  return build.apply(build.linear(rank, -1, static_cast<float>(top_k) + 0.5F), Function::kThreshold);
}

}  // namespace netc
