#include "graph/statistics.h"

namespace netc {
namespace {

ValueId inverse_deviation(Builder& build, ValueId variance, float epsilon) {
  return build.power(build.linear(variance, 1, epsilon), -0.5F);
}

}  // namespace

ValueId per_channel(Builder& build, ValueId x, Function function, ValueId y, float alpha) {
  return build.rank(x) < 2 ? build.broadcast(x, function, y, alpha) : build.combine(x, function, y, 1, alpha);
}

ValueId centre(Builder& build, ValueId x, const Shape& axes) {
  return build.broadcast(x, Function::kAdd, build.mean(x, axes), -1);
}

ValueId standardize_over(Builder& build, ValueId x, const Shape& axes, float epsilon) {
  const ValueId centred = centre(build, x, axes);
  return build.broadcast(centred, Function::kMul,
                         inverse_deviation(build, build.mean(build.square(centred), axes), epsilon));
}

ValueId standardize_by_batch(Builder& build, ValueId x, float epsilon) {
  Shape axes = axis_range(0, build.rank(x));
  std::erase(axes, 1);
  return standardize_over(build, x, axes, epsilon);
}

ValueId standardize(Builder& build, ValueId x, const Statistics& statistics, float epsilon) {
  const ValueId factor = inverse_deviation(build, statistics.variance, epsilon);
  return per_channel(build, per_channel(build, x, Function::kAdd, statistics.mean, -1), Function::kMul, factor);
}

ValueId scale_and_shift(Builder& build, ValueId x, const ScaleAndShift& weights) {
  return per_channel(build, per_channel(build, x, Function::kMul, weights.scale), Function::kAdd, weights.shift);
}

}  // namespace netc
