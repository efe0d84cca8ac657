#include <algorithm>
#include <array>
#include <utility>

#include "graph/rule_checks.h"
#include "onnx_import/rules.h"
#include "onnx_import/window.h"

namespace netc::onnx_import {
namespace {

Shape kernel_of_weights(Call& call) {
  const ValueId weights = call.input(1);
  const Shape kernel =
      map_each(axis_range(2, call.rank(weights)), [&](Index axis) { return call.fixed_length(weights, axis); });
  require(call.integers("kernel_shape", kernel) == kernel, "its kernel_shape does not suit its weights {}",
          to_string(call.shape(weights)));
  return kernel;
}

template <class Op>
ValueId add_filter(Call& call, op::Filter filter) {
  if (filter.end_pads == filter.pads) filter.end_pads.clear();
  filter.groups = call.integer("group", 1);
  const ValueId weights = call.input(1);
  const Size first = call.fixed_length(weights, 0);
  const Size outputs = std::is_same_v<Op, op::Conv> ? first : Size(call.fixed_length(weights, 1)) * filter.groups;
  return call.node(Op{filter}, {call.input(), weights, call.has(2) ? call.input(2) : call.filled({outputs}, 0)});
}

ValueId convolve(Call& call) {
  const Shape kernel = kernel_of_weights(call);
  return add_filter<op::Conv>(call, with_stated_pads(call, read_window(call, kernel), kernel));
}

// ONNX Runtime's: a convolution, a residual and an activation.
void fused_conv(Call& call) {
  ValueId y = convolve(call);
  if (call.has(3)) y = call.plus(y, call.input(3));
  const Index activation = call.choice("activation", {"Relu", "Sigmoid", "Tanh", "LeakyRelu", "Clip", "HardSigmoid"});
  std::vector<float> numbers = call.reals("activation_params");
  require(std::ssize(numbers) == std::clamp<Index>(activation - 2, 0, 2),
          "its activation_params do not suit its activation");
  numbers.resize(2);
  using enum Function;
  if (activation == 5) return call.give(call.apply(call.linear(y, numbers[0], numbers[1]), kClip, 0, 1));
  call.give(call.attribute("activation") == nullptr
                ? y
                : call.apply(y, std::array{kRelu, kSigmoid, kTanh, kRelu, kClip}[activation], numbers[0], numbers[1]));
}

void conv_transpose(Call& call) {
  const Shape kernel = kernel_of_weights(call);
  op::Filter filter = read_window(call, kernel);
  const op::PadRule rule = std::exchange(filter.pad_rule, op::PadRule::kStated);
  const Shape added = call.integers("output_padding", Shape(kernel.size(), 0));
  rules::require_sizes("output padding", added, kernel.size(), 0);
  Shape wanted = call.integers("output_shape");
  if (wanted.size() == kernel.size() + 2) wanted.erase(wanted.begin(), wanted.begin() + 2);
  if (!wanted.empty()) rules::require_sizes("output shape", wanted, kernel.size(), 1);
  for (Index i = 0; i < std::ssize(kernel); ++i) {
    if (!wanted.empty() || rule != op::PadRule::kStated) {
      const Index span = filter.dilations[i] * (kernel[i] - 1) + 1 + added[i];
      const Index total = wanted.empty()
                              ? span - filter.strides[i]
                              : filter.strides[i] * (call.fixed_length(call.input(), 2 + i) - 1) + span - wanted[i];
      filter.pads[i] = std::max<Index>(rule == op::PadRule::kSameUpper ? total / 2 : total - total / 2, 0);
      filter.end_pads[i] = total - filter.pads[i];
    }
    filter.end_pads[i] -= added[i];
  }
  call.give(add_filter<op::ConvTranspose>(call, filter));
}

}  // namespace

Rules convolution_rules() {
  return {
      {"Conv", [](Call& c) { c.give(convolve(c)); }},
      {"ConvTranspose", conv_transpose},
      {"com.microsoft.FusedConv", fused_conv},
  };
}

}  // namespace netc::onnx_import
