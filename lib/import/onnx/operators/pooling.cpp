#include <algorithm>
#include <cmath>

#include "onnx_import/rules.h"
#include "onnx_import/window.h"

namespace netc::onnx_import {
namespace {

class Pooler {
 public:
  Pooler(Call& call, op::Pooling method)
      : call_(call),
        method_(method),
        kernel_(call.integers("kernel_shape")),
        window_(with_stated_pads(call, read_window(call, kernel_), kernel_)),
        rounds_up_(call.flag("ceil_mode") && !call.text("auto_pad", "").starts_with("SAME")) {
    const bool is_padded = window_.pad_rule != op::PadRule::kStated || std::ranges::max(window_.pads) > 0 ||
                           std::ranges::max(window_.end_pads) > 0;
    counts_pads_ = method == op::Pooling::kMax || call.flag("count_include_pad") || !is_padded;
  }

  void lower() {
    const bool is_dilated = std::ranges::max(window_.dilations) > 1;
    const bool is_plane = kernel_.size() == 2 && !is_dilated;
    const bool has_indices = method_ == op::Pooling::kMax && call_.wants(1) && is_plane;
    require(!call_.flag("storage_order") || !has_indices, "its storage_order must be 0");
    // Engines disagree on whether such a divisor counts what lies past the pads.
    const bool divides_by_all = method_ == op::Pooling::kAverage && call_.flag("count_include_pad");
    require(!is_dilated || !rounds_up_ || !divides_by_all,
            "dilations, ceil_mode and count_include_pad are not supported together");
    if (!is_dilated && !divides_by_all) cut_overhanging_kernel();
    ValueId x = call_.input();
    if (!is_plane) {
      for (Index i = 0; i < std::ssize(kernel_); ++i) x = is_dilated ? by_taps(x, i) : along_axis(x, i);
      return call_.give(x);
    }
    const Values pooled = along(x, 0, 1, has_indices);
    call_.give(pooled[0]);
    if (has_indices)
      call_.give(indices_from_mask(call_, pooled[1], call_.sizes(x)), ElementType::kInt64,
                 element_count(call_.shape(x)));
  }

 private:
  // ONNX Runtime gives one window where the kernel is longer than the axis by less than a stride.
  void cut_overhanging_kernel() {
    for (Index i = 0; i < std::ssize(kernel_) && window_.pad_rule == op::PadRule::kStated; ++i) {
      const Index padded = call_.size(call_.input(), 2 + i) + window_.pads[i] + window_.end_pads[i];
      if (call_.length(call_.input(), 2 + i).is_fixed() && kernel_[i] - padded < window_.strides[i])
        kernel_[i] = std::min(kernel_[i], padded);
    }
  }

  // Along these two axes of the window, of which the second may be past its last.
  Values along(ValueId images, std::size_t down, std::size_t across, bool has_indices = false) {
    const auto two = [&](const Shape& all, Index none) {
      return Shape{all[down], across < all.size() ? all[across] : none};
    };
    op::Pool op{.method = method_,
                .kernel = two(kernel_, 1),
                .strides = two(window_.strides, 1),
                .pads = two(window_.pads, 0),
                .round_up = rounds_up_,
                .mask = has_indices,
                .end_pads = two(window_.end_pads, 0),
                .pad_rule = window_.pad_rule,
                .counts_pads = counts_pads_};
    if (op.end_pads == op.pads && !rounds_up_) op.end_pads.clear();
    return call_.outputs(op, {images});
  }

  // With the channels and what follows that axis as they are.
  ValueId along_axis(ValueId x, Index i) {
    Sizes sizes = call_.sizes(x);
    const Sizes as_images{sizes[0], product_of(sizes, 1, 2 + i), sizes[2 + i], product_of(sizes, 3 + i)};
    const ValueId pooled = along(call_.reshape_to(x, as_images), i, kernel_.size())[0];
    sizes[2 + i] = call_.length(pooled, 2);
    return call_.reshape_to(pooled, sizes);
  }

  // The same from a slice for each of the kernel's taps.
  ValueId by_taps(ValueId x, Index i) {
    constexpr Index kMostTaps = 256;
    require(window_.pad_rule == op::PadRule::kStated && kernel_[i] <= kMostTaps,
            "a dilated window needs fixed pads and at most {} taps; export the model with fixed sizes", kMostTaps);
    const bool is_max = method_ == op::Pooling::kMax;
    const Size size = call_.length(x, 2 + i);
    const Index stride = window_.strides[i];
    const Index extent = window_.dilations[i] * (kernel_[i] - 1) + 1;
    const Size count = window_count(size, window_.pads[i], window_.end_pads[i], extent, stride, rounds_up_);
    const auto combined = [&](ValueId values, Index axis, float filler) {
      values = call_.pad_axis(values, axis, window_.pads[i], window_.end_pads[i], filler);
      if (rounds_up_) values = call_.pad_axis(values, axis, 0, stride - 1, is_max ? filler : 0);
      ValueId result = call_.slice(values, axis, 0, count, stride);
      for (Index first = window_.dilations[i]; first < extent; first += window_.dilations[i])
        result = call_.combine(result, is_max ? Function::kMax : Function::kAdd,
                               call_.slice(values, axis, first, count, stride));
      return result;
    };
    if (is_max) return combined(x, 2 + i, -HUGE_VALF);
    const ValueId divisors = combined(call_.filled({size}, 1), 0, counts_pads_ ? 1 : 0);
    return call_.combine(combined(x, 2 + i, 0), Function::kDiv, divisors, 2 + i);
  }

  Call& call_;
  op::Pooling method_;
  Shape kernel_;
  op::Filter window_;
  bool rounds_up_;
  bool counts_pads_;
};

template <op::Pooling kMethod>
void global_pool(Call& call) {
  const ValueId x = call.input();
  const op::Reduction method = kMethod == op::Pooling::kMax ? op::Reduction::kMax : op::Reduction::kMean;
  call.give(call.node(call.rank(x) == 4 ? Operator(op::Pool{.method = kMethod, .bins = 1})
                                        : op::Reduce{method, axis_range(2, call.rank(x))},
                      {x}));
}

void max_roi_pool(Call& call) {
  const op::RoiPool op{call.integers("pooled_shape"), call.real("spatial_scale", 1)};
  call.give(call.node(op, {call.input(0), call.input(1)}));
}

}  // namespace

Rules pooling_rules() {
  return {
      {"AveragePool", [](Call& c) { Pooler(c, op::Pooling::kAverage).lower(); }},
      {"GlobalAveragePool", global_pool<op::Pooling::kAverage>},
      {"GlobalMaxPool", global_pool<op::Pooling::kMax>},
      {"MaxPool", [](Call& c) { Pooler(c, op::Pooling::kMax).lower(); }},
      {"MaxRoiPool", max_roi_pool},
  };
}

}  // namespace netc::onnx_import
