#include <algorithm>
#include <cmath>
#include <numeric>

#include "onnx_import/rules.h"

namespace netc::onnx_import {
namespace {

class Reducer {
 public:
  explicit Reducer(Call& call) : call_(call), keeps_(call.flag("keepdims", true)) {
    const Index rank = call.rank(call.operand().value);
    axes_ = resolve_axes(call.integers("axes", Index{1}), rank);
    if (!call.flag("noop_with_empty_axes") && axes_.empty()) axes_ = axis_range(0, rank);
    std::ranges::sort(axes_);
  }

  ValueId operator()(op::Reduction method, ValueId x) const { return (*this)(method, x, keeps_); }
  ValueId operator()(op::Reduction method, ValueId x, bool keeps) const {
    return axes_.empty() ? x : call_.node(op::Reduce{method, axes_, keeps}, {x});
  }

  double terms() const {
    double count = 1;
    for (const Index axis : axes_) count *= static_cast<double>(call_.size(call_.operand().value, axis));
    return count;
  }

  // If it reduces a whole vector of sizes, gives the result as a size too.
  bool reduces_sizes(Size (*combine)(const Size&, const Size&)) const {
    const Operand& input = call_.operand();
    if (!input.is_symbolic || call_.rank(input.value) != 1 || axes_.empty()) return false;
    const Sizes all = call_.numbers(0);
    const Size result = std::accumulate(all.begin() + 1, all.end(), all[0], combine);
    call_.give(operand_of(call_.net(), keeps_ ? Shape{1} : Shape{}, {result}, input.type));
    return true;
  }

  // Multiplies the halves of each axis until one value is left.
  ValueId product(ValueId x) const {
    for (const Index axis : axes_) {
      for (Index length = call_.fixed_length(x, axis); length != 1; length = call_.size(x, axis)) {
        const Index half = std::max<Index>(ceil_div(length, 2), 1);
        x = call_.pad_axis(x, axis, 0, 2 * half - length, 1);
        x = call_.multiply(call_.slice(x, axis, 0, half), call_.slice(x, axis, half, half));
      }
    }
    return keeps_ ? x : (*this)(op::Reduction::kSum, x);
  }

 private:
  Call& call_;
  bool keeps_;
  Shape axes_;
};

ValueId float_input(Call& call) {
  require(!call.is_integer(), "it is not supported on integers; cast them to float first");
  return call.input();
}

void reduce_sum(Call& call) {
  const Reducer reduce(call);
  if (reduce.reduces_sizes([](const Size& a, const Size& b) { return a + b; })) return;
  call.give(reduce(op::Reduction::kSum, call.input()), {}, std::max(call.operand().largest, 1.0) * reduce.terms());
}

ValueId sum_of(Call& call, ValueId terms) { return Reducer(call)(op::Reduction::kSum, terms); }

template <int kSign>
void reduce_largest(Call& call) {
  const Reducer reduce(call);
  if (reduce.reduces_sizes(kSign > 0 ? larger : smaller)) return;
  require(!call.is_integer() || reduce.terms() > 0, "it has no integers to choose from");
  call.give(call.linear(reduce(op::Reduction::kMax, call.linear(call.input(), kSign)), kSign));
}

void reduce_product(Call& call) {
  const Reducer reduce(call);
  if (reduce.reduces_sizes([](const Size& a, const Size& b) { return a * b; })) return;
  const ValueId product = reduce.product(call.input());
  if (call.lone_value(product) && call.is_integer())  // Exactly, since fixed sizes may multiply to any number.
    return call.give(operand_of(call.net(), call.shape(product), {product_of(call.numbers(0))}, call.operand().type));
  call.give(product, {}, std::pow(call.operand().largest, reduce.terms()));
}

void reduce_log_sum_exp(Call& call) {
  const Reducer reduce(call);
  const ValueId x = float_input(call);
  const ValueId largest = call.apply(reduce(op::Reduction::kMax, x, true), Function::kClip, -3e38F, 3e38F);
  const ValueId sum = reduce(op::Reduction::kSum, call.apply(call.minus(x, largest), Function::kExp));
  call.give(call.add(call.apply(sum, Function::kLog), call.reshape_to(largest, call.sizes(sum))));
}

// Each step adds what lies twice as far back. A free axis may need as many as the longest that there can be.
void cumulative_sum(Call& call) {
  ValueId x = call.input();
  const Index axis = call.axis(x, call.lone_integer(1));
  const Size length = call.length(x, axis);
  const bool is_reversed = call.flag("reverse");
  const auto shifted = [&](Index distance) {
    const Size gap = smaller(distance, length);
    return is_reversed ? call.slice(call.pad_axis(x, axis, 0, gap), axis, gap, length)
                       : call.slice(call.pad_axis(x, axis, gap, 0), axis, 0, length);
  };
  if (call.flag("exclusive")) x = shifted(1);
  for (Index distance = 1; distance < (length.is_fixed() ? call.size(x, axis) : kMaxElements); distance *= 2)
    x = call.add(x, shifted(distance));
  call.give(x, {}, std::max(call.operand().largest, 1.0) * static_cast<double>(call.size(x, axis)));
}

}  // namespace

Rules reduction_rules() {
  return {
      {"CumSum", cumulative_sum},
      {"ReduceL1", [](Call& c) { c.give(sum_of(c, c.apply(float_input(c), Function::kAbs))); }},
      {"ReduceL2", [](Call& c) { c.give(c.power(sum_of(c, c.power(float_input(c), 2)), 0.5F)); }},
      {"ReduceLogSum", [](Call& c) { c.give(c.apply(sum_of(c, float_input(c)), Function::kLog)); }},
      {"ReduceLogSumExp", reduce_log_sum_exp},
      {"ReduceMax", reduce_largest<1>},
      {"ReduceMean", [](Call& c) { c.give(Reducer(c)(op::Reduction::kMean, float_input(c))); }},
      {"ReduceMin", reduce_largest<-1>},
      {"ReduceProd", reduce_product},
      {"ReduceSum", reduce_sum},
      {"ReduceSumSquare", [](Call& c) { c.give(sum_of(c, c.power(float_input(c), 2))); }},
  };
}

}  // namespace netc::onnx_import
