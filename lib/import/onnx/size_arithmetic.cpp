#include <algorithm>
#include <array>

#include "onnx_import/rules.h"

namespace netc::onnx_import {
namespace {

// Each gets one number from each input.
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

Size nearest_even(const Size& x) {
  if (x.is_whole()) return x;
  const Size up = floor_of(x + 0.5);
  return up - is_equal(up - x, 0.5) * (up - 2 * floor_of(up / 2));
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
    {"Round", 1, [](const Sizes& x) { return nearest_even(x[0]); }},
    {"Sqrt", 1, [](const Sizes& x) { return Size::apply(Arithmetic::kPow, x[0], 0.5); }},
    {"Sub", 2, [](const Sizes& x) { return x[0] - x[1]; }},
    {"Where", 3, either},
});

}  // namespace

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
  ElementType type = rule->gives_bool ? ElementType::kBool : call.operand(rule->type == "Where" ? 1 : 0).type;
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
  const auto [least, most] = range_of(type);
  Sizes results;
  for (std::size_t i = 0; i < inputs[0].size(); ++i) {
    Size result = rule->calculate(map_each(inputs, [&](const Sizes& numbers) { return numbers[i]; }));
    if (type == ElementType::kFloat32) result = single(result);
    if (type != ElementType::kFloat32 && !result.is_whole() && type != ElementType::kBool) result = toward_zero(result);
    if (type == ElementType::kBool && rule->type == "Cast") result = 1 - is_equal(result, 0);
    const double now = result.number().value_or(0);
    require(!(now < least || now > most), "its result, {}, does not fit its type", now);
    results.push_back(result);
  }
  call.give(operand_of(call.net(), call.shape(spread.value), results, type));
  return true;
}

}  // namespace netc::onnx_import
