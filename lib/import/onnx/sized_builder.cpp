#include "onnx_import/sized_builder.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "graph/shape_rules.h"

namespace netc::onnx_import {
namespace {

Formulas formulas_of(const Sizes& sizes, Values& inputs) {
  return map_each(sizes, [&](const Size& size) { return Net::formula_of(size, inputs); });
}

bool commutes(Function function) {
  return function == Function::kAdd || function == Function::kMul || function == Function::kMax ||
         function == Function::kMin || function == Function::kEqual;
}

// The same as a step without an operand, if there is one.
std::optional<Step> step_for_number(Function function, float y, float alpha) {
  if (function == Function::kGreater) return Step{Function::kThreshold, y};
  if (function == Function::kPower) return Step{Function::kPow, y};
  if (!std::isfinite(y)) return {};
  if (function == Function::kAdd) return Step{Function::kLinear, 1, alpha * y};
  if (function == Function::kMul) return Step{Function::kLinear, y};
  if (function == Function::kDiv && std::isnormal(1 / y)) return Step{Function::kLinear, 1 / y};
  if (function == Function::kPrelu) return Step{Function::kRelu, y};
  if (function == Function::kMax) return y == 0 ? Step{Function::kRelu} : Step{Function::kClip, y, HUGE_VALF};
  if (function == Function::kMin) return Step{Function::kClip, -HUGE_VALF, y};
  return {};
}

}  // namespace

Index SizedBuilder::fixed_length(ValueId x, Index index) const {
  require(length(x, index).is_fixed(), "it needs a fixed size on axis {}; export the model with fixed sizes",
          axis(x, index));
  return size(x, index);
}

std::optional<float> SizedBuilder::lone_value(ValueId x) const {
  const Tensor* known = net_.constant(x);
  return known != nullptr && known->size() == 1 ? std::optional(known->data()[0]) : std::nullopt;
}

ValueId SizedBuilder::sized_node(Operator op, Values inputs, const Sizes& result) {
  net_.catch_up();
  const ValueId y = node(std::move(op), std::move(inputs));
  net_.catch_up();
  net_.declare(y, result);
  return y;
}

ValueId SizedBuilder::vector_of(const Sizes& numbers) {
  Values sources;
  op::Sizes op{formulas_of(numbers, sources)};
  if (sources.empty()) sources.push_back(scalar(0));
  return sized_node(std::move(op), sources, {numbers.size()});
}

ValueId SizedBuilder::reshape_to(ValueId x, const Sizes& target) {
  const Sizes old = sizes(x);
  if (old == target) return x;
  op::Reshape op{0, rank(x)};
  bool needs_formulas = false;
  for (std::size_t i = 0; i < target.size(); ++i) {
    const double known = target[i].number().value_or(1);
    const bool is_kept = i < old.size() && old[i] == target[i];
    needs_formulas = needs_formulas || !(known >= 1 && known <= kMaxElements);
    if (!needs_formulas) op.sizes.push_back(target[i].is_fixed() ? static_cast<Index>(known) : is_kept ? 0 : -1);
  }
  Values inputs{x};
  // With -1 a size that differs would go unnoticed.
  const auto open = std::ranges::count(op.sizes, -1);
  if (needs_formulas || open > 1 || (open == 1 && product_of(old) != product_of(target)))
    op = {.formulas = formulas_of(target, inputs)};
  return sized_node(std::move(op), inputs, target);
}

ValueId SizedBuilder::with_rank(ValueId x, Index wanted) {
  Sizes target = sizes(x);
  target.insert(target.begin(), std::max<Index>(wanted - rank(x), 0), 1);
  return reshape_to(x, target);
}

// Two sizes of which one is free are taken to be equal, unless only one of them is 1 at present.
Sizes SizedBuilder::broadcast_sizes(Sizes a, Sizes b) const {
  if (a.size() < b.size()) a.insert(a.begin(), b.size() - a.size(), 1);
  b.insert(b.begin(), a.size() - b.size(), 1);
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (a[i] == 1 || (a[i] != b[i] && net_.present_value(a[i]) == 1 && net_.present_value(b[i]) != 1)) a[i] = b[i];
    const auto suits = [&](double other) { return other == 1 || other == net_.present_value(a[i]); };
    require(a[i] == b[i] || suits(net_.present_value(b[i])), "it cannot broadcast the sizes {} and {} on axis {}",
            net_.present_value(a[i]), net_.present_value(b[i]), i);
  }
  return a;
}

ValueId SizedBuilder::expand(ValueId x, const Sizes& target) {
  const Sizes result = broadcast_sizes(sizes(x), target);
  Values inputs{with_rank(x, std::ssize(result))};
  if (sizes(inputs[0]) == result) return inputs[0];
  op::Expand op{formulas_of(result, inputs)};
  return sized_node(std::move(op), inputs, result);
}

ValueId SizedBuilder::binary(ValueId x, Function function, ValueId y, float alpha) {
  const Sizes result = broadcast_sizes(sizes(x), sizes(y));
  const auto is_whole = [&](ValueId side) { return sizes(with_rank(side, std::ssize(result))) == result; };
  const bool is_reversed = (net_.constant(x) != nullptr && net_.constant(y) == nullptr) || !is_whole(x);
  if (commutes(function) && is_reversed && is_whole(y)) {
    std::swap(x, y);
    x = linear(x, std::exchange(alpha, 1));
  }
  x = expand(x, result);
  if (const std::optional<float> number = lone_value(y); number && net_.constant(x) == nullptr) {
    if (const std::optional<Step> step = step_for_number(function, *number, alpha))
      return node(op::Elementwise{{*step}}, {x});
  }
  Sizes own = sizes(y);
  Step step{function, alpha, 0, rank(x) - rank(y)};
  if (net_.constant(y) != nullptr) {  // As a vector, one value for each channel folds into weights.
    while (!own.empty() && own.back() == 1) own.pop_back();
    for (; !own.empty() && own.front() == 1; ++step.axis) own.erase(own.begin());
    if (own.empty()) step.axis = 0;
    y = reshape_to(y, own);
  }
  for (Index i = 0; i < std::ssize(own); ++i) {
    step.broadcast =
        step.broadcast || (own[i] == 1 && result[step.axis + i] != 1) || size(y, i) != size(x, step.axis + i);
  }
  return node(op::Elementwise{{step}}, {x, y});
}

ValueId SizedBuilder::choose(ValueId condition, ValueId yes, ValueId no) {
  const ValueId chosen = binary(yes, Function::kMask, condition);
  return plus(chosen, binary(no, Function::kMask, linear(condition, -1, 1)));
}

ValueId SizedBuilder::truncate(ValueId x) {
  const auto part_above_zero = [&](ValueId value) { return apply(apply(value, Function::kRelu), Function::kFloor); };
  const ValueId positive = part_above_zero(x);
  return subtract(positive, part_above_zero(linear(x, -1)));
}

ValueId SizedBuilder::slice(ValueId x, Index axis, const Size& first, const Size& count, Index step) {
  Sizes result = sizes(x);
  if (first == 0 && step == 1 && count == result[axis]) return x;
  result[axis] = count;
  Values inputs{x};
  const Formulas formulas = formulas_of({first, count}, inputs);
  return sized_node(op::Slice{axis, formulas[0], formulas[1], step}, inputs, result);
}

ValueId SizedBuilder::pad(ValueId x, Sizes amounts, op::Padding mode, float value) {
  const Index axes = rank(x);
  for (Index axis = 0; axis < axes; ++axis) {
    const auto take_cut = [&](Size& amount) {
      const Size cut = amount.may_be_negative() ? larger(0 - amount, 0) : 0;
      amount = larger(amount, 0);
      return cut;
    };
    const Size first = take_cut(amounts[axis]);
    x = slice(x, axis, first, length(x, axis) - first - take_cut(amounts[axes + axis]));
  }
  if (amounts == Sizes(2 * axes, 0)) return x;
  Sizes result = sizes(x);
  for (Index axis = 0; axis < axes; ++axis) result[axis] = result[axis] + amounts[axis] + amounts[axes + axis];
  Values inputs{x};
  op::Pad op{.axis = 0, .mode = mode, .value = value, .formulas = formulas_of(amounts, inputs)};
  if (std::ranges::all_of(amounts, &Size::is_fixed)) op = resolve_pads(op, {});
  return sized_node(std::move(op), inputs, result);
}

ValueId SizedBuilder::pad_axis(ValueId x, Index axis, const Size& before, const Size& after, float value) {
  Sizes amounts(2 * rank(x), 0);
  amounts[axis] = before;
  amounts[rank(x) + axis] = after;
  return pad(x, amounts, op::Padding::kConstant, value);
}

}  // namespace netc::onnx_import
