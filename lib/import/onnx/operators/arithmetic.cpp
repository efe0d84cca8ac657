#include <algorithm>
#include <cmath>
#include <utility>

#include "onnx_import/rules.h"

namespace netc::onnx_import {
namespace {

constexpr ElementType kBool = ElementType::kBool;

// Nothing here wraps around.
void require_wide(Call& call) {
  const auto [least, most] = range_of(call.operand().type);
  require(least < 0 && most > kMaxExactInteger,
          "arithmetic on narrow or unsigned integers is not supported; cast them to float first");
}

template <int kSign>
void add(Call& call) {
  require_wide(call);
  call.give(call.binary(call.input(), Function::kAdd, call.input(1), kSign), {},
            call.operand(0).largest + call.operand(1).largest);
}

void multiply(Call& call) {
  require_wide(call);
  call.give(call.times(call.input(), call.input(1)), {}, call.operand(0).largest * call.operand(1).largest);
}

void divide(Call& call) {
  const ValueId x = call.input();
  const ValueId y = call.input(1);
  if (call.is_integer())
    return call.give(whole_quotient(call, x, y, false), {},
                     call.operand().largest / std::max(std::abs(call.lone_value(y).value_or(1)), 1.0F));
  call.give(Operand{.value = call.binary(x, Function::kDiv, y), .quotient_of = std::pair(x, y)});
}

template <Function kFunction>
ValueId over_all_inputs(Call& call) {
  ValueId result = call.input();
  for (Index i = 1; i < call.input_count(); ++i) result = call.binary(result, kFunction, call.input(i));
  return result;
}

template <Index kLarger, bool kOrEqual>
void compare(Call& call) {
  const ValueId x = call.input(kLarger);
  const ValueId y = call.input(1 - kLarger);
  const ValueId greater = call.binary(x, Function::kGreater, y);
  call.give(kOrEqual ? call.plus(greater, call.binary(x, Function::kEqual, y)) : greater, kBool);
}

void cast_to(Call& call, ElementType type) {
  call.pass_over({"saturate", "round_mode"});
  const Operand& from = call.operand();
  if (from.type == type) return call.give(from);
  const ValueId x = call.input();
  if (type == kBool) return call.give(call.linear(call.binary(x, Function::kEqual, call.scalar(0)), -1, 1), type);
  if (from.quotient_of)
    return call.give(whole_quotient(call, from.quotient_of->first, from.quotient_of->second, false), type);
  if (!call.is_integer()) return call.give(call.truncate(x), type);
  require(from.largest <= range_of(type).second, "its values may not fit the type that it casts to");
  call.give(x, type);
}

}  // namespace

ValueId remainder_of(Call& call, ValueId x, ValueId y, bool has_sign_of_y) {
  const ValueId rest = call.binary(x, Function::kRemainder, y);
  if (!has_sign_of_y) return rest;
  const ValueId differs = call.apply(call.linear(call.times(rest, y), -1), Function::kThreshold);
  return call.plus(rest, call.binary(y, Function::kMask, differs));
}

ValueId whole_quotient(Call& call, ValueId x, ValueId y, bool rounds_down) {
  return call.apply(call.binary(call.minus(x, remainder_of(call, x, y, rounds_down)), Function::kDiv, y),
                    Function::kRound);
}

Rules arithmetic_rules() {
  using enum Function;
  return {
      {"Add", add<1>},
      {"And", [](Call& c) { c.give(over_all_inputs<kMin>(c)); }},
      {"Cast", [](Call& c) { cast_to(c, element_type(c.integer("to"))); }},
      {"CastLike", [](Call& c) { cast_to(c, c.operand(1).type); }},
      {"Div", divide},
      {"Equal", [](Call& c) { c.give(c.binary(c.input(), kEqual, c.input(1)), kBool); }},
      {"Greater", compare<0, false>},
      {"GreaterOrEqual", compare<0, true>},
      {"IsNaN", [](Call& c) { c.give(c.linear(c.combine(c.input(), kEqual, c.input()), -1, 1), kBool); }},
      {"Less", compare<1, false>},
      {"LessOrEqual", compare<1, true>},
      {"Max", [](Call& c) { c.give(over_all_inputs<kMax>(c)); }},
      {"Mean", [](Call& c) { c.give(c.linear(over_all_inputs<kAdd>(c), 1 / static_cast<float>(c.input_count()))); }},
      {"Min", [](Call& c) { c.give(over_all_inputs<kMin>(c)); }},
      {"Mod",
       [](Call& c) { c.give(remainder_of(c, c.input(), c.input(1), !c.flag("fmod")), {}, c.operand(1).largest); }},
      {"Mul", multiply},
      {"Not", [](Call& c) { c.give(c.linear(c.input(), -1, 1)); }},
      {"Or", [](Call& c) { c.give(over_all_inputs<kMax>(c)); }},
      {"Pow",
       [](Call& c) {
         require(!c.is_integer(), "powers of integers are not supported; cast them to float first");
         c.give(c.binary(c.input(), kPower, c.input(1)));
       }},
      {"Sub", add<-1>},
      {"Sum", [](Call& c) { c.give(over_all_inputs<kAdd>(c)); }},
      {"Where", [](Call& c) { c.give(c.choose(c.input(), c.input(1), c.input(2)), c.operand(1).type); }},
      {"Xor", [](Call& c) { c.give(c.apply(c.minus(c.input(), c.input(1)), kAbs)); }},
  };
}

}  // namespace netc::onnx_import
