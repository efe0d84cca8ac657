#include <utility>

#include "gradient/rules.h"
#include "graph/shape_rules.h"

namespace netc::gradient {

void rule(Backward& b, const op::Pool& op) {
  constexpr Index kMostPositions = Index{1} << 24;  // That a mask's floats tell apart.
  const Shape x = b.shape(b.input());
  const op::Pool pool = resolve_window(op, x);
  Values inputs{b.dy()};
  if (op.method == op::Pooling::kMax) {
    if (x[2] * x[3] > kMostPositions) {
      fail(ErrorKind::kInput,
           "its gradient takes planes of at most {} pixels, and its input is {}; use a smaller input", kMostPositions,
           to_string(x));
    }
    inputs.push_back(b.mask());
  }
  b.give(b.input(), b.node(op::PoolGradient{{x[2], x[3]}, pool.kernel, pool.strides, pool.pads}, inputs));
}

void rule(Backward& b, const op::Lrn& op) {
  b.give(b.input(), b.node(op::LrnGradient{op.size, op.alpha, op.beta, op.k}, {b.dy(), b.input()}));
}

void rule(Backward& b, const op::Softmax& op) {
  const ValueId mean = b.sum(b.multiply(b.dy(), b.output()), {op.axis});
  b.give(b.input(), b.multiply(b.broadcast(b.dy(), Function::kAdd, mean, -1), b.output()));
}

void rule(Backward& b, const op::Reduce& op) {
  Shape kept = b.shape(b.input());
  Index terms = 1;
  for (const Index axis : op.axes) terms *= std::exchange(kept[axis], 1);
  const float share = op.method == op::Reduction::kMean ? 1 / static_cast<float>(terms) : 1;
  b.give(b.input(), b.linear(b.reshape_to(b.dy(), kept), share));
}

}  // namespace netc::gradient
