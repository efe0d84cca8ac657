#include "cpu/kernels/pointwise.h"
#include "cpu/kernels/reductions.h"
#include "cpu/planning/lowering.h"

// Operators that sum along axes, or rank the values along one.
namespace netc::cpu {
namespace {

// Leaves those axes with size 1. If x has its channels last, there is one.
View emit_sum(Planner& planner, const View& x, Range axes, bool as_pixels, op::Reduction method) {
  Shape shape = x.shape;
  std::fill(shape.begin() + axes.begin, shape.begin() + axes.end, 1);
  View sums = as_pixels ? planner.new_channels_last(shape) : planner.new_plain(shape);
  const View input = as_pixels ? x : around(x, axes);
  const bool of_channels = as_pixels ? axes.begin == 1 : input.shape[2] == 1;
  Shape order = of_channels ? Shape{0, 1} : Shape{0, 1, 2};
  if (as_pixels) order = axes.begin == 0 ? Shape{2, 3, 0, 1} : axes.begin == 2 ? Shape{0, 3, 2, 1} : Shape{0, 2, 3, 1};
  const Operand from = as_nested(input.transposed(order));
  const Operand to = as_nested((as_pixels ? sums : around(sums, axes)).transposed(order));
  planner.emit(of_channels ? make_channel_reduction(method, from.layout, to.layout, planner.machine())
                           : make_width_reduction(method, from.layout, planner.machine()),
               {from}, to);
  return sums;
}

// Over each image's pixels. The views have their channels last.
void standardize_planes(Planner& planner, float epsilon, const View& x, const View& output) {
  const Operand input = as_images(x);
  const Operand rows = as_images(planner.new_channels_last({x.shape[0], x.shape[1], x.shape[2], 2}));
  const View moments = planner.new_channels_last({x.shape[0], x.shape[1], 1, 2});
  planner.emit(make_row_moments(input.layout, planner.machine()), {input}, rows);
  planner.emit(make_image_moments(epsilon, x.shape[3], rows.layout), {rows}, as_images(moments));
  const auto moment = [&](Index i) { return as_images(repeated(moments.sliced(3, i, 1), 0, x.shape)); };
  planner.emit_steps({{Function::kAdd, -1}, {Function::kMul}}, {input, moment(0), moment(1)}, as_images(output));
}

}  // namespace

bool lower(Planner& planner, const Node& node, const op::Standardize& op) {
  const auto emit_on_channels = [&](const Operand& from, const Operand& to) {
    planner.emit(make_standardization(op.epsilon, from.layout, to.layout, planner.machine()), {from}, to);
  };
  const ValueId output = node.outputs[0];
  const View x = planner.view(node.inputs[0]);
  const Range axes{op.axis, op.axis + op.count};
  const bool has_pixels = x.is_channels_last() && x.shape[1] > 1;
  if (has_pixels && axes == Range{1, 2}) {
    emit_on_channels(as_images(x), as_images(planner.channels_last_output(output)));
  } else if (has_pixels && axes == Range{2, 4}) {
    standardize_planes(planner, op.epsilon, x, planner.channels_last_output(output));
  } else if (x.rank() <= 4 && axes == Range{x.rank() - 1, x.rank()} && x.strides.back() == 1) {
    emit_on_channels(as_nested(x), as_nested(planner.plain_output(output)));
  } else {
    const View from = around(planner.plain(node.inputs[0]), axes);
    const View to = around(planner.plain_output(output), axes);
    const auto as_plane = [](const View& three) {
      return three.reshaped({three.shape[0], 1, three.shape[1], three.shape[2]})->transposed({0, 3, 1, 2});
    };
    from.shape[2] == 1 ? emit_on_channels(as_nested(from.transposed({0, 1})), as_nested(to.transposed({0, 1})))
                       : standardize_planes(planner, op.epsilon, as_plane(from), as_plane(to));
  }
  return true;
}

bool lower(Planner& planner, const Node& node, const op::Reduce& op) {
  View sums = planner.view(node.inputs[0]);
  const bool as_pixels = sums.is_channels_last() && sums.shape[1] > 1;
  if (!as_pixels) sums = planner.plain(node.inputs[0]);
  for (auto axis = op.axes.rbegin(); axis != op.axes.rend();) {
    Range axes{*axis, *axis + 1};
    while (++axis != op.axes.rend() && !as_pixels && *axis == axes.begin - 1) --axes.begin;
    const Index terms = element_count(sums.shape, axes.begin, axes.end);
    // Even of one value, the largest passes over a NaN.
    if (terms > 1 || op.method == op::Reduction::kMax) sums = emit_sum(planner, sums, axes, as_pixels, op.method);
  }
  planner.bind(node.outputs[0], *sums.reshaped(planner.graph().shape(node.outputs[0])));
  return true;
}

bool lower(Planner& planner, const Node& node, const op::TopK& op) {
  constexpr Index kMostPasses = 32;  // Past so many, sorting is quicker.
  const Shape& shape = planner.graph().shape(node.inputs[0]);
  const Index k = planner.graph().shape(node.outputs[0])[op.axis];
  constexpr Index kMostLonePasses = 5;  // With one position, all lanes but one are idle.
  const Index positions = element_count(shape) / shape[op.axis];
  if (k > std::min(kMostPasses, kMostLonePasses * positions) || shape[op.axis] > kMaxExactInteger) return false;

  // As images whose channels are ranked. Vectors run along the pixels, so without inner axes the outer ones are those.
  View x = planner.view(node.inputs[0]);
  const bool is_innermost = element_count(shape, op.axis + 1, x.rank()) == 1;
  if (is_innermost || x.rank() != 4 || op.axis != 1) {
    x = around(planner.plain(node.inputs[0]), {op.axis, op.axis + 1});
    if (is_innermost) x = x.transposed({2, 1, 0});
    x = *x.reshaped({x.shape[0], x.shape[1], 1, x.shape[2]});
  }
  const View best = planner.new_plain({x.shape[0], 2, k, x.shape[2], x.shape[3]});
  const Operand input = as_images(x);
  planner.emit(make_top_k(k, op.lower_first, input.layout, planner.machine()), {input},
               as_images(*best.reshaped({x.shape[0], 2 * k, x.shape[2], x.shape[3]})));
  for (const Index i : {0, 1}) {
    const View half = best.sliced(1, i, 1).transposed(is_innermost ? Shape{4, 2} : Shape{0, 2, 3, 4});
    planner.bind(node.outputs[i], *half.reshaped(planner.graph().shape(node.outputs[i])));
  }
  return true;
}

}  // namespace netc::cpu
