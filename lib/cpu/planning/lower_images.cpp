#include "cpu/kernels/pointwise.h"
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

}  // namespace

bool lower(Planner& planner, const Node& node, const op::Pool& op) {
  if (op.mask) return false;
  const op::Pool pool = resolve_window(op, planner.graph().shape(node.inputs[0]));
  const auto reach = [&](int axis) { return Reach{pool.kernel[axis], pool.strides[axis], pool.pads[axis]}; };
  return emit_on_images(planner, node,
                        [&](const auto&... rest) { return make_pool(op.method, reach(0), reach(1), rest...); });
}

bool lower(Planner& planner, const Node& node, const op::Lrn& op) {
  if (!(op.k > 0 && op.alpha >= 0)) return false;  // The kernel takes the logarithm of the base.
  const simd::ResponseNorm norm{op.size, op.alpha / static_cast<float>(op.size), op.beta, op.k};
  return emit_on_images(planner, node, [&](const auto&... rest) { return make_lrn(norm, rest...); });
}

bool lower(Planner& planner, const Node& node, const op::Resize& op) {
  return emit_on_images(planner, node, [&](const auto&... rest) { return make_resize(op.sampling, rest...); });
}

bool lower(Planner& planner, const Node& node, const op::Reduce& op) {
  const View x = planner.view(node.inputs[0]);
  if (op.axes.empty() || op.axes.back() - op.axes.front() + 1 != std::ssize(op.axes)) return false;
  const Range axes{op.axes.front(), op.axes.back() + 1};
  const auto count = static_cast<float>(element_count(x.shape, axes.begin, axes.end));
  const auto make = [&](const auto&... rest) {
    return make_channel_sum(op.method == op::Reduction::kMean ? 1 / count : 1, rest...);
  };
  if (x.rank() == 4 && op.keep_axes && axes == Range{1, 2}) return emit_on_images(planner, node, make);
  if (axes.end != x.rank()) return false;
  const View input = around(planner.plain(node.inputs[0]), axes).transposed({0, 1});
  const View output = planner.plain_output(node.outputs[0]);
  return emit_kernel(planner, as_nested(input), as_nested({output.buffer, output.offset, {input.shape[0], 1}, {1, 1}}),
                     make);
}

bool lower(Planner& planner, const Node& node, const op::Softmax& op) {
  const View x = planner.view(node.inputs[0]);
  const Index size = x.shape[op.axis];
  const Index inner = element_count(x.shape, op.axis + 1, x.rank());
  const Index lanes = planner.machine().lanes;
  const bool is_short = size < 4 * lanes && element_count(x.shape) / size >= lanes;
  if (!is_short && op.axis == 1 && x.is_channels_last())
    return emit_on_images(planner, node, make_softmax_over_channels);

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
