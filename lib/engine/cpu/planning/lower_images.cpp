#include <utility>

#include "cpu/kernels/pointwise.h"
#include "cpu/kernels/reductions.h"
#include "cpu/kernels/spatial.h"
#include "cpu/planning/lowering.h"
#include "graph/builder.h"
#include "graph/shape_rules.h"

// Operators without weights that combine neighbouring values.
namespace netc::cpu {
namespace {

// make(input layout, output layout, machine) gives the kernel.
template <class Make>
bool emit_kernel(Planner& planner, const Operand& input, const Operand& output, const Make& make) {
  planner.emit(make(input.layout, output.layout, planner.machine()), {input}, output);
  return true;
}

template <class Make>
bool emit_on_images(Planner& planner, const Node& node, const Make& make) {
  const Operand input = as_images(planner.channels_last(node.inputs[0]));
  return emit_kernel(planner, input, as_images(planner.channels_last_output(node.outputs[0])), make);
}

bool emit_masked_pool(Planner& planner, const Node& node, WindowAxis y, WindowAxis x) {
  Shape shape = planner.graph().shape(node.outputs[0]);
  const Index channels = shape[1];
  shape[1] *= 2;
  const Operand input = as_images(planner.channels_last(node.inputs[0]));
  const View both = planner.new_channels_last(shape);
  for (const Index i : {0, 1}) planner.bind(node.outputs[i], both.sliced(1, i * channels, channels));
  return emit_kernel(planner, input, as_images(both),
                     [&](const auto&... rest) { return make_masked_pool(y, x, rest...); });
}

// Large windows that overlap share work if their rows are pooled first.
bool pools_by_axis(WindowAxis y, WindowAxis x, Index input_height, Index output_height) {
  constexpr Index kTapsPerPass = 4;
  return input_height * (x.taps + kTapsPerPass) / output_height < y.taps * (x.taps - 1);
}

}  // namespace

bool lower(Planner& planner, const Node& node, const op::Pool& op) {
  const Shape& shape = planner.graph().shape(node.outputs[0]);
  const op::Pool pool = resolve_window(op, planner.graph().shape(node.inputs[0]));
  const WindowAxis y{pool.kernel[0], pool.strides[0], pool.pads[0]};
  WindowAxis x{pool.kernel[1], pool.strides[1], pool.pads[1]};
  if (op.mask) return emit_masked_pool(planner, node, y, x);
  const auto counted = [&](int side, const WindowAxis& reach, Index size) {
    return pool.counts_pads ? Range{-reach.pad, size + pool.pads_at_end()[side]} : Range{0, size};
  };
  const auto emit_pool = [&](WindowAxis down, WindowAxis across, const View& from, const View& to) {
    return emit_kernel(planner, as_images(from), as_images(to), [&](const auto&... rest) {
      return make_pool(op.method, down, across, counted(0, down, from.shape[2]), counted(1, across, from.shape[3]),
                       rest...);
    });
  };
  View input = planner.channels_last(node.inputs[0]);
  if (pools_by_axis(y, x, input.shape[2], shape[2])) {
    const View rows = planner.new_channels_last({shape[0], shape[1], input.shape[2], shape[3]});
    emit_pool({}, std::exchange(x, {}), std::exchange(input, rows), rows);
  }
  return emit_pool(y, x, input, planner.channels_last_output(node.outputs[0]));
}

std::optional<View> Planner::with_repeated_channels(ValueId images, Index times) {
  const View x = channels_last(images);
  const Shape shape{x.shape[0], x.shape[1] * times, x.shape[2], x.shape[3]};
  check_shape(shape);
  View copies = new_channels_last(shape);
  emit_kernel(*this, as_images(x), as_images(copies), make_channel_repeat);
  return copies;
}

bool lower(Planner& planner, const Node& node, const op::Lrn& op) {
  if (!(op.k > 0 && op.alpha >= 0)) return false;  // The kernel takes the logarithm of the base.
  const simd::ResponseNorm norm{op.size, op.alpha / static_cast<float>(op.size), op.beta, op.k};
  return emit_on_images(planner, node, [&](const auto&... rest) { return make_lrn(norm, rest...); });
}

bool lower(Planner& planner, const Node& node, const op::Resize& op) {
  const op::Resize sized = resolve_factors(op, planner.graph().shapes(node.inputs));
  return emit_on_images(planner, node, [&](const auto&... rest) { return make_resize(sized, rest...); });
}

bool lower(Planner& planner, const Node& node, const op::Softmax& op) {
  const View x = planner.view(node.inputs[0]);
  const Index size = x.shape[op.axis];
  const Index inner = element_count(x.shape, op.axis + 1, x.rank());
  const Index lanes = planner.machine().lanes;
  const bool is_short = size < 4 * lanes && element_count(x.shape) / size >= lanes;
  if (!is_short && op.axis == 1 && x.is_channels_last())
    return emit_on_images(planner, node, make_softmax_over_channels);
  if (!is_short && op.axis == x.rank() - 1 && x.rank() <= 4 && x.strides.back() == 1 && !x.is_plain())
    return emit_kernel(planner, as_nested(x), as_nested(planner.plain_output(node.outputs[0])),
                       make_softmax_over_channels);

  // Vectors run along the axis if it is long and innermost. Otherwise they run across it, so it moves to the front.
  Shape order = axis_range(0, x.rank());
  const bool moves = is_short && inner < lanes;
  if (moves) std::rotate(order.begin(), order.begin() + op.axis, order.begin() + op.axis + 1);
  const Range axis = moves ? Range{0, 1} : Range{op.axis, op.axis + 1};
  const View moved = planner.plain(x.transposed(order));
  const View result = moves ? planner.new_plain(moved.shape) : planner.plain_output(node.outputs[0]);
  if (moves) planner.bind(node.outputs[0], result.transposed(inverse_of(order)));
  if (moves || inner > 1) {
    return emit_kernel(planner, as_nested(around(moved, axis)), as_nested(around(result, axis)),
                       make_softmax_over_width);
  }
  return emit_kernel(planner, as_nested(around(moved, axis).transposed({0, 1})),
                     as_nested(around(result, axis).transposed({0, 1})), make_softmax_over_channels);
}

}  // namespace netc::cpu
