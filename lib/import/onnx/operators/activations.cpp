#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "onnx_import/rules.h"

namespace netc::onnx_import {
namespace {

template <Function kFunction>
void plain(Call& call) {
  call.give(call.apply(call.input(), kFunction));
}

ValueId hard_sigmoid(Call& call, ValueId x, float alpha, float beta) {
  return call.apply(call.linear(x, alpha, beta), Function::kClip, 0, 1);
}

void clip_sizes(Call& call) {
  const auto limit = [&](Index input, std::string_view name) {
    const Sizes given = call.has(input) ? call.numbers(input) : Sizes();
    require(given.size() <= 1, "its {} must be one number", name);
    return call.attribute(name) != nullptr ? Sizes{call.real(name, 0)} : given;
  };
  Sizes sizes = call.numbers(0);
  for (Size& size : sizes) {
    for (const Size& least : limit(1, "min")) size = larger(size, least);
    for (const Size& most : limit(2, "max")) size = smaller(size, most);
  }
  call.give(operand_of(call.net(), call.shape(call.operand().value), sizes, call.operand().type));
}

void clip(Call& call) {
  constexpr float kMost = std::numeric_limits<float>::max();
  const auto is_size = [&](Index input) { return !call.has(input) || call.is_known(input); };
  if (call.operand().is_symbolic && is_size(1) && is_size(2)) return clip_sizes(call);
  ValueId x = call.input();
  const auto is_number = [&](Index input) {
    return !call.has(input) || (call.is_known(input) && std::ranges::all_of(call.numbers(input), &Size::is_fixed));
  };
  if (is_number(1) && is_number(2)) {
    const auto upper = static_cast<float>(call.number(2, call.real("max", kMost)));
    const auto lower = static_cast<float>(call.number(1, call.real("min", -kMost)));
    return call.give(call.apply(x, Function::kClip, std::min(lower, upper), upper));
  }
  if (call.has(1)) x = call.binary(x, Function::kMax, call.input(1));
  call.give(call.has(2) ? call.binary(x, Function::kMin, call.input(2)) : x);
}

void gelu_by_rule(Call& call) {
  const ValueId x = call.input();
  if (call.choice("approximate", {"none", "tanh"}) == 0) return call.give(call.apply(x, Function::kGelu));
  const auto slope = static_cast<float>(2 * std::sqrt(2 / std::numbers::pi));
  const ValueId inner = call.multiply(call.linear(call.power(x, 2), slope * 0.044715F, slope), x);
  call.give(call.multiply(call.apply(inner, Function::kSigmoid), x));
}

void celu(Call& call) {
  const float alpha = call.real("alpha", 1);
  const ValueId below = call.apply(call.linear(call.apply(call.input(), Function::kClip, -HUGE_VALF, 0), 1 / alpha),
                                   Function::kElu, alpha);
  require(alpha > 0, "its alpha must be positive");
  call.give(call.add(below, call.apply(call.input(), Function::kRelu)));
}

void sign(Call& call) {
  const ValueId above = call.apply(call.input(), Function::kThreshold);
  call.give(call.subtract(above, call.apply(call.linear(call.input(), -1), Function::kThreshold)));
}

void floor_rule(Call& call) {
  const auto& parts = call.operand().quotient_of;
  call.give(parts ? whole_quotient(call, parts->first, parts->second, true)
                  : call.apply(call.input(), Function::kFloor));
}

void image_scaler(Call& call) {
  const std::vector<float> bias = call.reals("bias");
  const ValueId x = call.linear(call.input(), call.real("scale", 1));
  call.give(bias.empty() ? x : call.add(x, call.constant(Tensor({std::ssize(bias)}, bias)), 1));
}

void dropout(Call& call) {
  call.pass_over({"ratio", "seed"});
  if (call.has(1)) call.operand(1);
  require(call.number(2, 0) == 0, "it is in training mode; export the model for inference");
  call.give(call.operand());
  if (call.wants(1)) call.give(call.filled(call.sizes(call.input()), 1), ElementType::kBool);
}

}  // namespace

Rules activation_rules() {
  using enum Function;
  return {
      {"Abs", plain<kAbs>},
      {"Affine", [](Call& c) { c.give(c.linear(c.input(), c.real("alpha", 1), c.real("beta", 0))); }},
      {"Ceil", [](Call& c) { c.give(c.linear(c.apply(c.linear(c.input(), -1), kFloor), -1)); }},
      {"Celu", celu},
      {"Clip", clip},
      {"Cos", plain<kCos>},
      {"Dropout", dropout},
      {"Elu", [](Call& c) { c.give(c.apply(c.input(), kElu, c.real("alpha", 1))); }},
      {"Erf", plain<kErf>},
      {"Exp", plain<kExp>},
      {"Floor", floor_rule},
      {"Gelu", gelu_by_rule},
      {"HardSigmoid", [](Call& c) { c.give(hard_sigmoid(c, c.input(), c.real("alpha", 0.2F), c.real("beta", 0.5F))); }},
      {"HardSwish", [](Call& c) { c.give(c.apply(c.input(), kHardSwish, 1 / 6.0F, 0.5F)); }},
      {"ImageScaler", image_scaler},
      {"LeakyRelu", [](Call& c) { c.give(c.apply(c.input(), kRelu, c.real("alpha", 0.01F))); }},
      {"Log", plain<kLog>},
      {"Mish", plain<kMish>},
      {"Neg", [](Call& c) { c.give(c.linear(c.input(), -1)); }},
      {"PRelu", [](Call& c) { c.give(c.binary(c.input(), kPrelu, c.input(1))); }},
      {"Reciprocal", [](Call& c) { c.give(c.power(c.input(), -1)); }},
      {"Relu", plain<kRelu>},
      {"Round", plain<kRound>},
      {"Selu",
       [](Call& c) {
         c.give(c.linear(c.apply(c.input(), kElu, c.real("alpha", 1.6732632F)), c.real("gamma", 1.050701F)));
       }},
      {"Sigmoid", plain<kSigmoid>},
      {"Sign", sign},
      {"Sin", plain<kSin>},
      {"Softplus", plain<kSoftplus>},
      {"Softsign", [](Call& c) { c.give(c.combine(c.input(), kDiv, c.linear(c.apply(c.input(), kAbs), 1, 1))); }},
      {"Sqrt", [](Call& c) { c.give(c.power(c.input(), 0.5F)); }},
      {"Swish", [](Call& c) { c.give(c.apply(c.input(), kSwish, c.real("alpha", 1))); }},
      {"Tanh", plain<kTanh>},
      {"ThresholdedRelu",
       [](Call& c) { c.give(c.combine(c.input(), kMask, c.apply(c.input(), kThreshold, c.real("alpha", 1)))); }},
  };
}

}  // namespace netc::onnx_import
