#include <algorithm>

#include "onnx_import/rules.h"

// The operators that make values from attributes and sizes.
namespace netc::onnx_import {
namespace {

void constant(Call& call) {
  if (const Attribute* value = call.attribute("value"))
    return call.give(operand_of(call.net(), call.tensors().read(value->tensor)));
  for (const std::string_view name : {"value_float", "value_floats", "value_int", "value_ints"}) {
    const Attribute* value = call.attribute(name);
    if (value == nullptr) continue;
    const bool is_real = name.starts_with("value_f");
    const Sizes numbers = is_real ? Sizes(value->reals.begin(), value->reals.end())
                                  : Sizes(value->integers.begin(), value->integers.end());
    require(name.ends_with('s') || numbers.size() == 1, "its attribute '{}' is of the wrong type", name);
    return call.give(operand_of(call.net(), name.ends_with('s') ? Shape{std::ssize(numbers)} : Shape{}, numbers,
                                is_real ? ElementType::kFloat32 : ElementType::kInt64));
  }
}

void constant_of_shape(Call& call) {
  const Attribute* value = call.attribute("value");
  Operand result =
      value != nullptr ? operand_of(call.net(), call.tensors().read(value->tensor)) : Operand{call.scalar(0)};
  result.value = call.expand(call.reshape_to(value_of(call, result), {}), call.numbers(0));
  call.give(result.value, result.type, result.largest);
}

void shape(Call& call) {
  const Sizes all = call.sizes(call.operand().value);
  const Index rank = std::ssize(all);
  const auto position = [&](Index axis) { return std::clamp<Index>(axis < 0 ? axis + rank : axis, 0, rank); };
  const Index start = position(call.integer("start", 0));
  const Index end = std::max(position(call.integer("end", rank)), start);
  call.give(operand_of(call.net(), {end - start}, {all.begin() + start, all.begin() + end}, ElementType::kInt64));
}

void range(Call& call) {
  call.pass_over({"stash_type"});
  const auto scalar = [&](Index input) {
    const Sizes numbers = call.numbers(input);
    require(numbers.size() == 1, "its inputs must be single numbers");
    return numbers[0];
  };
  const Size count = larger(ceil_of((scalar(1) - scalar(0)) / scalar(2)), 0);
  const ValueId steps = call.times(call.counting(count), call.input(2));
  call.give(call.plus(steps, call.input(0)), {}, std::max(call.operand(0).largest, call.operand(1).largest));
}

}  // namespace

Rules constant_rules() {
  return {
      {"Constant", constant},
      {"ConstantOfShape", constant_of_shape},
      {"Range", range},
      {"Shape", shape},
      {"Size",
       [](Call& c) { c.give(operand_of(c.net(), {}, {product_of(c.sizes(c.operand().value))}, ElementType::kInt64)); }},
  };
}

}  // namespace netc::onnx_import
