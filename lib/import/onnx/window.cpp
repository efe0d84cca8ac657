#include "onnx_import/window.h"

#include <algorithm>
#include <utility>

#include "graph/rule_checks.h"
#include "graph/shape_rules.h"

namespace netc::onnx_import {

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

op::Filter with_stated_pads(Call& call, const op::Filter& window, Shape kernel) {
  for (std::size_t i = 0; i < kernel.size(); ++i) {
    if (window.strides[i] > 1 && !call.sizes(call.input())[2 + i].is_fixed()) return window;
  }
  kernel.insert(kernel.begin(), {1, 1});
  return resolve_pads(window, call.shape(call.input()), kernel);
}

}  // namespace netc::onnx_import
