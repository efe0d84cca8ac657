#include <algorithm>
#include <cmath>
#include <numbers>

#include "reference/compute.h"
#include "reference/walk.h"

namespace netc::reference {
namespace {

float rectify(float x, float slope) { return std::max(x, 0.0F) + slope * std::min(x, 0.0F); }

float softplus(float x) { return std::max(x, 0.0F) + std::log1p(std::exp(-std::abs(x))); }

// `operand` is null for a step without one.
void apply_step(const Step& step, const Tensor* operand, Tensor& value) {
  const std::span<float> values = value.writable();
  const auto unary = [&](auto function) { std::ranges::transform(values, values.begin(), function); };
  const auto binary = [&](auto function) {
    const float* y = operand->data();
    for_each_position(value.shape(), operand_strides(step, value.shape(), operand->shape()),
                      [&](Index i, Index offset) { values[i] = function(values[i], y[offset]); });
  };
  const float alpha = step.alpha;
  const float beta = step.beta;
  switch (step.function) {
    case Function::kLinear:
      return unary([=](float x) { return alpha * x + beta; });
    case Function::kRelu:
      return unary([=](float x) { return alpha == 0 ? std::max(x, 0.0F) : rectify(x, alpha); });
    case Function::kClip:
      return unary([=](float x) { return std::max(std::min(x, beta), alpha); });
    case Function::kAbs:
      return unary([](float x) { return std::abs(x); });
    case Function::kSigmoid:
      return unary(sigmoid);
    case Function::kTanh:
      return unary([](float x) { return std::tanh(x); });
    case Function::kElu:
      return unary([=](float x) { return x > 0 ? x : alpha * std::expm1(x); });
    case Function::kSwish:
      return unary([=](float x) { return x * sigmoid(alpha * x); });
    case Function::kSoftplus:
      return unary(softplus);
    case Function::kExp:
      return unary([](float x) { return std::exp(x); });
    case Function::kLog:
      return unary([](float x) { return std::log(x); });
    case Function::kPow:  // In double, so that folded weights do not depend on the C library's last bit.
      return unary([=](float x) { return static_cast<float>(std::pow(double{x}, double{alpha})); });
    case Function::kErf:
      return unary([](double x) { return static_cast<float>(std::erf(x)); });
    case Function::kGelu:
      return unary([](double x) { return static_cast<float>(x * std::erfc(-x / std::numbers::sqrt2) / 2); });
    case Function::kMish:
      return unary([](float x) { return x * std::tanh(softplus(x)); });
    case Function::kSin:
      return unary([](double x) { return static_cast<float>(std::sin(x)); });
    case Function::kCos:
      return unary([](double x) { return static_cast<float>(std::cos(x)); });
    case Function::kHardSwish:
      return unary([=](float x) { return x * std::clamp(alpha * x + beta, 0.0F, 1.0F); });
    case Function::kFloor:
      return unary([](float x) { return std::floor(x); });
    case Function::kRound:
      return unary([](float x) { return std::nearbyint(x); });
    case Function::kThreshold:
      return unary([=](float x) { return x > alpha ? 1.0F : 0.0F; });
    case Function::kAdd:
      return binary([=](float x, float y) { return x + alpha * y; });
    case Function::kMul:
      return binary([](float x, float y) { return x * y; });
    case Function::kDiv:
      return binary([](float x, float y) { return x / y; });
    case Function::kMax:
      return binary([](float x, float y) { return std::max(x, y); });
    case Function::kPrelu:
      return binary([](float x, float y) { return rectify(x, y); });
    case Function::kEqual:
      return binary([](float x, float y) { return x == y ? 1.0F : 0.0F; });
    case Function::kGate:
      return binary([=](float x, float y) { return y > 0 ? x : alpha * x; });
    case Function::kMin:
      return binary([](float x, float y) { return std::min(x, y); });
    case Function::kGreater:
      return binary([](float x, float y) { return x > y ? 1.0F : 0.0F; });
    case Function::kMask:
      return binary([](float x, float y) { return y != 0 ? x : 0.0F; });
    case Function::kRemainder:
      return binary([](float x, float y) { return std::fmod(x, y); });
    case Function::kPower:
      return binary([](double x, double y) { return static_cast<float>(std::pow(x, y)); });
  }
}

}  // namespace

void apply_steps(const Steps& steps, Inputs operands, Tensor& value) {
  const Tensor* next = operands.data();
  for (const Step& step : steps) apply_step(step, step.has_operand() ? next++ : nullptr, value);
}

Outputs compute(const op::Elementwise& op, Inputs inputs, Shapes shapes) {
  Tensor y = Tensor::uninitialized(shapes[0]);
  std::ranges::copy(inputs[0].values(), y.writable().begin());
  apply_steps(op.steps, inputs.subspan(1), y);
  return {y};
}

}  // namespace netc::reference
