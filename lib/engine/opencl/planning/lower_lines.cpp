#include "graph/builder.h"
#include "opencl/planning/lowering.h"

// Operators that reduce each line of values along some axes.
namespace netc::opencl {
namespace {

// The two views have their lines along the last axis. Makes that the channels, and merges the other axes where both
// allow. Nothing if too many are left.
std::optional<std::array<Operand, 2>> as_lines(const View& x, const View& y) {
  const Index last = x.rank() - 1;
  const Shape others = axis_range(0, last);
  std::array starts{y.sliced(last, 0, 1).transposed(others), x.sliced(last, 0, 1).transposed(others)};
  merge_axes(starts);
  if (starts[0].rank() > 3) return {};
  const auto with_line = [&](View start, const View& whole) {
    start.shape.push_back(whole.shape[last]);
    start.strides.push_back(whole.strides[last]);
    return as_nested(start);
  };
  return std::array{with_line(starts[1], x), with_line(starts[0], y)};
}

enum class LineJob { kSum, kMean, kLargest, kSoftmax, kStandardize };

void emit_lines(Planner& planner, const std::array<Operand, 2>& operands, LineJob job, float epsilon = 0) {
  constexpr std::array kNames = {"sum", "sum", "largest", "softmax", "standardize"};
  constexpr Index kLeastSharedLine = 32;
  const Layout& x = operands[0].layout;
  const bool gpu_form = planner.traits().gpu_form;
  Launch launch = planner.start("lines", gpu_form ? 1 : 0);
  // Whichever way reads adjacent values is best, if it has enough of them.
  const bool has_few_lines =
      gpu_form ? x.pixels() < planner.traits().compute_units * launch.group_size : x.width < launch.lanes / 2;
  const bool along =
      x.channels >= (gpu_form ? kLeastSharedLine : launch.lanes / 2) && (x.channel_stride == 1 || has_few_lines);
  const Extent grid{along ? x.width : ceil_div(x.width, launch.lanes), x.images * x.height, 1};
  if (along && gpu_form) launch.groups = x.pixels();
  launch.define("SOFTMAX", job == LineJob::kSoftmax).define("STANDARDIZED", job == LineJob::kStandardize);
  launch.define("MEAN", job == LineJob::kMean).define("LARGEST", job == LineJob::kLargest).define("ALONG", along);
  launch.reads("x", operands[0]).writes("y", operands[1], Storage::kFloat).with(Words(epsilon));
  planner.emit(std::move(launch), grid, kNames[static_cast<std::size_t>(job)]);
}

// The order of axes that moves these, which ascend, to the end.
Shape moving_last(const Shape& axes, Index rank) {
  Shape order = axis_range(0, rank);
  std::stable_partition(order.begin(), order.end(),
                        [&](Index axis) { return !std::ranges::binary_search(axes, axis); });
  return order;
}

}  // namespace

bool lower(Planner& planner, const Node& node, const op::Softmax& op) {
  const View x = planner.view(node.inputs[0]);
  const Shape order = moving_last({op.axis}, x.rank());
  const View y = planner.plain_output(node.outputs[0]).transposed(order);
  auto operands = as_lines(x.transposed(order), y);
  if (!operands) operands = as_lines(planner.plain(node.inputs[0]).transposed(order), y);
  emit_lines(planner, *operands, LineJob::kSoftmax);
  return true;
}

bool lower(Planner& planner, const Node& node, const op::Standardize& op) {
  const auto lines_of = [&](const View& plain) {
    return around(plain, {op.axis, op.axis + op.count}).transposed({0, 2, 1});
  };
  const View x = lines_of(planner.plain(node.inputs[0]));
  emit_lines(planner, *as_lines(x, lines_of(planner.plain_output(node.outputs[0]))), LineJob::kStandardize, op.epsilon);
  return true;
}

void emit_reduction(Planner& planner, const op::Reduce& op, const View& x, const View& output) {
  const View moved = x.transposed(moving_last(op.axes, x.rank()));
  const Index kept = x.rank() - std::ssize(op.axes);
  const Index terms = element_count(moved.shape, kept, x.rank());
  Shape shape(moved.shape.begin(), moved.shape.begin() + kept);
  shape.push_back(1);
  const View y{output.buffer, output.offset, shape, dense_strides(shape)};
  shape.back() = terms;
  const std::optional<View> lines = moved.reshaped(shape);
  auto operands = lines ? as_lines(*lines, y) : std::nullopt;
  if (!operands) operands = as_lines(*planner.plain(moved).reshaped(shape), y);
  const LineJob summing = op.method == op::Reduction::kMean ? LineJob::kMean : LineJob::kSum;
  emit_lines(planner, *operands, op.method == op::Reduction::kMax ? LineJob::kLargest : summing);
}

bool lower(Planner& planner, const Node& node, const op::Reduce& op) {
  const View x = planner.view(node.inputs[0]);
  emit_reduction(planner, op, x, planner.plain_output(node.outputs[0]));
  return true;
}

}  // namespace netc::opencl
