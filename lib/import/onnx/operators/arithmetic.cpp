#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "onnx_import/rules.h"

namespace netc::onnx_import {
namespace {

constexpr ElementType kBool = ElementType::kBool;

// The least and the most of each ElementType, as far as float32 holds integers.
constexpr auto kRanges = std::to_array<std::pair<double, double>>({{-HUGE_VAL, HUGE_VAL},
                                                                   {0, 1},
                                                                   {-128, 127},
                                                                   {0, 255},
                                                                   {-32768, 32767},
                                                                   {0, 65535},
                                                                   {-HUGE_VAL, HUGE_VAL},
                                                                   {0, HUGE_VAL},
                                                                   {-HUGE_VAL, HUGE_VAL},
                                                                   {0, HUGE_VAL}});

// Nothing here wraps around.
void require_wide(Call& call) {
  const auto [least, most] = kRanges[static_cast<std::size_t>(call.operand().type)];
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
  require(from.largest <= kRanges[static_cast<std::size_t>(type)].second,
          "its values may not fit the type that it casts to");
  call.give(x, type);
}

// The same operators on sizes. Each gets one number from each input.
struct SizeRule {
  std::string_view type;
  Index inputs;
  Size (*calculate)(const Sizes&);
  bool gives_bool = false;
};

Size is_equal(const Size& a, const Size& b) { return Size::apply(Arithmetic::kEqual, a, b); }
Size toward_zero(const Size& x) {
  return floor_of(larger(x, 0)) - (x.may_be_negative() ? floor_of(larger(0 - x, 0)) : 0);
}

Size either(const Sizes& x) {
  if (x[0].is_fixed()) return x[0] == 0 ? x[2] : x[1];
  return x[0] * x[1] + (1 - x[0]) * x[2];
}

constexpr auto kSizeRules = std::to_array<SizeRule>({
    {"Abs", 1, [](const Sizes& x) { return x[0].may_be_negative() ? larger(x[0], 0 - x[0]) : x[0]; }},
    {"Add", 2, [](const Sizes& x) { return x[0] + x[1]; }},
    {"And", 2, [](const Sizes& x) { return x[0] * x[1]; }},
    {"Cast", 1, [](const Sizes& x) { return x[0]; }},
    {"Ceil", 1, [](const Sizes& x) { return ceil_of(x[0]); }},
    {"Div", 2, [](const Sizes& x) { return x[0] / x[1]; }},
    {"Equal", 2, [](const Sizes& x) { return is_equal(x[0], x[1]); }, true},
    {"Floor", 1, [](const Sizes& x) { return floor_of(x[0]); }},
    {"Greater", 2, [](const Sizes& x) { return is_greater(x[0], x[1]); }, true},
    {"GreaterOrEqual", 2, [](const Sizes& x) { return 1 - is_greater(x[1], x[0]); }, true},
    {"Less", 2, [](const Sizes& x) { return is_greater(x[1], x[0]); }, true},
    {"LessOrEqual", 2, [](const Sizes& x) { return 1 - is_greater(x[0], x[1]); }, true},
    {"Max", 2, [](const Sizes& x) { return larger(x[0], x[1]); }},
    {"Min", 2, [](const Sizes& x) { return smaller(x[0], x[1]); }},
    {"Mod", 2, [](const Sizes& x) { return x[0] - x[1] * floor_of(x[0] / x[1]); }},
    {"Mul", 2, [](const Sizes& x) { return x[0] * x[1]; }},
    {"Neg", 1, [](const Sizes& x) { return 0 - x[0]; }},
    {"Not", 1, [](const Sizes& x) { return 1 - x[0]; }},
    {"Or", 2, [](const Sizes& x) { return larger(x[0], x[1]); }},
    {"Pow", 2, [](const Sizes& x) { return Size::apply(Arithmetic::kPow, x[0], x[1]); }},
    {"Reciprocal", 1, [](const Sizes& x) { return 1 / x[0]; }},
    {"Sqrt", 1, [](const Sizes& x) { return Size::apply(Arithmetic::kPow, x[0], 0.5); }},
    {"Sub", 2, [](const Sizes& x) { return x[0] - x[1]; }},
    {"Where", 3, either},
});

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

bool calculate_sizes(Call& call) {
  constexpr Index kMostNumbers = 64;
  const bool casts_alike = call.source().type == "CastLike";
  const auto* rule = std::ranges::find(kSizeRules, casts_alike ? "Cast" : call.source().type, &SizeRule::type);
  if (rule == kSizeRules.end() || rule->inputs + (casts_alike ? 1 : 0) != call.input_count()) return false;
  Sizes shape;
  for (Index i = 0; i < rule->inputs; ++i) {
    if (!call.is_known(i)) return false;
    shape = call.broadcast_sizes(shape, call.sizes(call.operand(i).value));
  }
  if (call.net().present_value(product_of(shape)) > kMostNumbers || (rule->type == "Mod" && call.flag("fmod")))
    return false;
  ElementType type = rule->gives_bool ? kBool : call.operand(rule->type == "Where" ? 1 : 0).type;
  if (rule->type == "Cast") {
    call.pass_over({"saturate", "round_mode"});
    type = casts_alike ? call.operand(1).type : element_type(call.integer("to"));
  }
  std::vector<Sizes> inputs;
  Operand spread;
  for (Index i = 0; i < rule->inputs; ++i) {
    spread = call.operand(i);
    spread.value = call.expand(spread.value, shape);
    inputs.push_back(numbers_of(call.net(), spread));
  }
  const auto [least, most] = kRanges[static_cast<std::size_t>(type)];
  Sizes results;
  for (std::size_t i = 0; i < inputs[0].size(); ++i) {
    Size result = rule->calculate(map_each(inputs, [&](const Sizes& numbers) { return numbers[i]; }));
    if (type == ElementType::kFloat32) result = single(result);
    if (type != ElementType::kFloat32 && !result.is_whole() && type != kBool) result = toward_zero(result);
    if (type == kBool && rule->type == "Cast") result = 1 - is_equal(result, 0);
    const double now = result.number().value_or(0);
    require(!(now < least || now > most), "its result, {}, does not fit its type", now);
    results.push_back(result);
  }
  call.give(operand_of(call.net(), call.shape(spread.value), results, type));
  return true;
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
