#include <algorithm>
#include <array>
#include <utility>

#include "graph/rule_checks.h"
#include "graph/shape_rules.h"
#include "onnx_import/rules.h"

// Convolution and pooling.
namespace netc::onnx_import {
namespace {

// The attributes that all windows share. `kernel` has an entry for each spatial axis.
op::Filter read_window(Call& call, const Shape& kernel) {
  const std::size_t axes = kernel.size();
  require(axes >= 1 && std::cmp_equal(call.rank(call.input()), axes + 2), "its kernel {} does not suit its input {}",
          to_string(kernel), to_string(call.shape(call.input())));
  const Shape pads = call.integers("pads", Shape(2 * axes, 0));
  op::Filter window{.strides = call.integers("strides", Shape(axes, 1)),
                    .dilations = call.integers("dilations", Shape(axes, 1))};
  rules::require_sizes("kernel size", kernel, axes, 1);
  rules::require_sizes("pad", pads, 2 * axes, 0);
  rules::require_sizes("stride", window.strides, axes, 1);
  rules::require_sizes("dilation", window.dilations, axes, 1);
  window.pads.assign(pads.begin(), pads.begin() + std::ssize(kernel));
  window.end_pads.assign(pads.begin() + std::ssize(kernel), pads.end());
  const Index rule = call.choice("auto_pad", {"NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID"});
  require(rule == 0 || std::ranges::max(pads) == 0, "it has both pads and auto_pad");
  window.pad_rule = static_cast<op::PadRule>(rule % 3);
  return window;
}

// States the pads, unless they depend on a free size.
op::Filter with_stated_pads(Call& call, const op::Filter& window, Shape kernel) {
  for (std::size_t i = 0; i < kernel.size(); ++i) {
    if (window.strides[i] > 1 && !call.sizes(call.input())[2 + i].is_fixed()) return window;
  }
  kernel.insert(kernel.begin(), {1, 1});
  return resolve_pads(window, call.shape(call.input()), kernel);
}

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

template <op::Pooling kMethod>
void pool(Call& call) {
  const Shape kernel = call.integers("kernel_shape");
  const op::Filter window = with_stated_pads(call, read_window(call, kernel), kernel);
  require(std::ranges::max(window.dilations) == 1, "dilated pooling is not supported");
  const bool has_indices = kMethod == op::Pooling::kMax && call.wants(1) && kernel.size() == 2;
  require(!call.flag("storage_order") || !has_indices, "its storage_order must be 0");
  const bool is_padded = window.pad_rule != op::PadRule::kStated || std::ranges::max(window.pads) > 0 ||
                         std::ranges::max(window.end_pads) > 0;
  const bool rounds_up = call.flag("ceil_mode") && call.text("auto_pad", "NOTSET") == "NOTSET";
  const bool counts_pads = kMethod == op::Pooling::kMax || call.flag("count_include_pad") || !is_padded;
  // Along these two axes of the window, of which the second may be past its last.
  const auto along = [&](ValueId images, std::size_t down, std::size_t across) {
    const auto two = [&](const Shape& all, Index none) {
      return Shape{all[down], across < all.size() ? all[across] : none};
    };
    op::Pool op{kMethod, two(kernel, 1), two(window.strides, 1),  two(window.pads, 0), rounds_up,
                0,       has_indices,    two(window.end_pads, 0), window.pad_rule,     counts_pads};
    if (op.end_pads == op.pads && !rounds_up) op.end_pads.clear();
    return call.outputs(op, {images});
  };
  ValueId x = call.input();
  if (kernel.size() == 2) {
    const Values pooled = along(x, 0, 1);
    call.give(pooled[0]);
    if (has_indices)
      call.give(indices_from_mask(call, pooled[1], call.sizes(x)), ElementType::kInt64, element_count(call.shape(x)));
    return;
  }
  // Any other window goes one axis at a time, with the channels and what follows that axis as they are.
  for (Index i = 0; i < std::ssize(kernel); ++i) {
    Sizes sizes = call.sizes(x);
    const ValueId pooled =
        along(call.reshape_to(x, {sizes[0], product_of(sizes, 1, 2 + i), sizes[2 + i], product_of(sizes, 3 + i)}), i,
              kernel.size())[0];
    sizes[2 + i] = call.length(pooled, 2);
    x = call.reshape_to(pooled, sizes);
  }
  call.give(x);
}

template <op::Pooling kMethod>
void global_pool(Call& call) {
  const ValueId x = call.input();
  const op::Reduction method = kMethod == op::Pooling::kMax ? op::Reduction::kMax : op::Reduction::kMean;
  call.give(call.node(call.rank(x) == 4 ? Operator(op::Pool{.method = kMethod, .bins = 1})
                                        : op::Reduce{method, axis_range(2, call.rank(x))},
                      {x}));
}

}  // namespace

Rules window_rules() {
  return {
      {"AveragePool", pool<op::Pooling::kAverage>},
      {"Conv", [](Call& c) { c.give(convolve(c)); }},
      {"ConvTranspose", conv_transpose},
      {"GlobalAveragePool", global_pool<op::Pooling::kAverage>},
      {"GlobalMaxPool", global_pool<op::Pooling::kMax>},
      {"MaxPool", pool<op::Pooling::kMax>},
      {"MaxRoiPool",
       [](Call& c) {
         c.give(c.node(op::RoiPool{c.integers("pooled_shape"), c.real("spatial_scale", 1)}, {c.input(0), c.input(1)}));
       }},
      {"com.microsoft.FusedConv", fused_conv},
  };
}

}  // namespace netc::onnx_import
