#include "graph/shape_rules.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "graph/rule_checks.h"
#include "netc/custom_layer.h"

namespace netc::rules {
namespace {

using detection::rule;

Shapes with_steps(const Steps& steps, Shape value, Inputs operands) {
  for (const Step& step : steps) {
    if (!step.has_operand()) continue;
    operand_strides(step, value, operands.front());
    operands = operands.subspan(1);
  }
  return {std::move(value)};
}

void require_weighted_inputs(const Steps& epilogue, Inputs inputs) {
  const Index count = kFirstEpilogueInput + operand_count(epilogue);
  require_inputs(inputs, count, count);
  require(element_count(inputs[kWeightsInput]) > 0, "its weights, {}, are empty", to_string(inputs[kWeightsInput]));
}

Shapes with_epilogue(const Steps& epilogue, Shape value, Index channels, Inputs inputs) {
  require(inputs[kBiasInput] == Shape{channels}, "its bias is {}, not {}", to_string(inputs[kBiasInput]), channels);
  check_shape(value);
  return with_steps(epilogue, std::move(value), inputs.subspan(kFirstEpilogueInput));
}

Shapes filter_shapes(const op::Filter& op, Inputs inputs, bool transposed) {
  require_weighted_inputs(op.epilogue, inputs);
  const Shape& x = inputs[0];
  const Shape& weights = inputs[kWeightsInput];
  const std::size_t spatial = op.strides.size();
  require_sizes("stride", op.strides, spatial, 1);
  require_sizes("pad", op.pads, spatial, 0);
  require_sizes("dilation", op.dilations, spatial, 1);
  require(weights.size() == spatial + 2 && x.size() > spatial, "its weights {} do not suit its input {}",
          to_string(weights), to_string(x));
  require(op.groups >= 1 && weights[0] % op.groups == 0, "{} groups do not divide {} channels", op.groups, weights[0]);

  const std::size_t axis = x.size() - spatial - 1;
  const Index grouped = weights[1] * op.groups;
  const Index channels = transposed ? weights[0] : grouped;
  require(x[axis] == channels, "it takes {} channels, but its input is {}", channels, to_string(x));
  Shape y = x;
  y[axis] = transposed ? grouped : weights[0];
  for (std::size_t i = 0; i < spatial; ++i) {
    const Index in = x[axis + 1 + i];
    const Index extent = op.dilations[i] * (weights[2 + i] - 1) + 1;
    const Index slack =
        transposed ? op.strides[i] * (in - 1) + extent - 2 * op.pads[i] - 1 : in + 2 * op.pads[i] - extent;
    require(in > 0 && slack >= 0, "its input {} is too small for a kernel that spans {} with a pad of {}", to_string(x),
            extent, op.pads[i]);
    y[axis + 1 + i] = (transposed ? slack : slack / op.strides[i]) + 1;
  }
  return with_epilogue(op.epilogue, y, y[axis], inputs);
}

Shapes rule(const op::Conv& op, Inputs inputs) { return filter_shapes(op, inputs, false); }

Shapes rule(const op::ConvTranspose& op, Inputs inputs) { return filter_shapes(op, inputs, true); }

Shapes rule(const op::MatMul& op, Inputs inputs) {
  require_weighted_inputs(op.epilogue, inputs);
  const Shape& x = inputs[0];
  const Shape& weights = inputs[kWeightsInput];
  require_axis(op.axis, x);
  require(weights.size() == 2, "its weights, {}, are not a matrix", to_string(weights));
  const Index depth = element_count(x, op.axis, std::ssize(x));
  require(depth == weights[0], "it takes {} values an item, but its input {} has {}", weights[0], to_string(x), depth);
  Shape y(x.begin(), x.begin() + op.axis);
  y.push_back(weights[1]);
  return with_epilogue(op.epilogue, y, weights[1], inputs);
}

Shapes rule(const op::Elementwise& op, Inputs inputs) {
  const Index count = 1 + operand_count(op.steps);
  require_inputs(inputs, count, count);
  return with_steps(op.steps, inputs[0], inputs.subspan(1));
}

Shapes rule(const op::Pool& pool, Inputs inputs) {
  require_inputs(inputs, 1, 1);
  const Shape& x = inputs[0];
  require_images(x);
  require_sizes("number of bins", {pool.bins}, 1, 0);
  require(!pool.mask || pool.method == op::Pooling::kMax, "only max pooling has a mask");
  const op::Pool op = resolve_window(pool, x);
  require_sizes("kernel size", op.kernel, 2, 1);
  require_sizes("stride", op.strides, 2, 1);
  require_sizes("pad", op.pads, 2, 0);
  Shape y = x;
  for (int i = 0; i < 2; ++i) {
    require(op.pads[i] < op.kernel[i], "its pad, {}, must be less than its kernel size, {}", op.pads[i], op.kernel[i]);
    const Index slack = x[2 + i] + 2 * op.pads[i] - op.kernel[i] + (op.round_up ? op.strides[i] - 1 : 0);
    require(x[2 + i] > 0 && slack >= 0, "its input {} is too small for a kernel of {}", to_string(x), op.kernel[i]);
    y[2 + i] = slack / op.strides[i] + 1;
    const bool padded = op.pads[0] > 0 || op.pads[1] > 0;
    if (padded && (y[2 + i] - 1) * op.strides[i] >= x[2 + i] + op.pads[i]) --y[2 + i];
  }
  return op.mask ? Shapes{y, y} : Shapes{y};
}

Shapes rule(const op::Lrn& op, Inputs inputs) {
  require_inputs(inputs, 1, 1);
  require_images(inputs[0]);
  require_sizes("local size", {op.size}, 1, 1);
  require(op.size % 2 == 1, "its local size, {}, must be odd", op.size);
  return {inputs[0]};
}

Shapes rule(const op::Softmax& op, Inputs inputs) {
  require_inputs(inputs, 1, 1);
  require_axis(op.axis, inputs[0]);
  return {inputs[0]};
}

Shapes rule(const op::Resize& op, Inputs inputs) {
  require_inputs(inputs, 1, 2);
  std::ranges::for_each(inputs, require_images);
  require_sizes("factor", {op.shrink, op.zoom}, 2, 1);
  if (!op.size.empty()) require_sizes("size", op.size, 2, 1);
  Shape y = inputs[0];
  for (int i = 0; i < 2; ++i) {
    Index& side = y[2 + i];
    require(side > 0, "its input {} is empty", to_string(inputs[0]));
    if (inputs.size() == 2) {
      side = inputs[1][2 + i];
    } else if (!op.size.empty()) {
      side = op.size[i];
    } else {
      side = op.sampling == op::Sampling::kNearest ? side * op.zoom : (side - 1) / op.shrink * op.zoom + 1;
    }
  }
  return {y};
}

Shapes rule(const op::Reduce& op, Inputs inputs) {
  require_inputs(inputs, 1, 1);
  require(std::ranges::adjacent_find(op.axes, std::greater_equal<>()) == op.axes.end(), "its axes must ascend");
  Shape y = inputs[0];
  for (auto axis = op.axes.rbegin(); axis != op.axes.rend(); ++axis) {
    require_axis(*axis, inputs[0]);
    y[*axis] = 1;
    if (!op.keep_axes) y.erase(y.begin() + *axis);
  }
  return {y};
}

Shapes rule(const op::TopK& op, Inputs inputs) {
  require_inputs(inputs, 1, 1);
  Shape y = inputs[0];
  require_axis(op.axis, y);
  require(op.k >= 1 && op.k <= y[op.axis], "it cannot take the top {} of {} values", op.k, y[op.axis]);
  y[op.axis] = op.k;
  return {y, y};
}

Shapes rule(const op::Reshape& op, Inputs inputs) {
  require_inputs(inputs, 1, 2);
  const Shape& x = inputs[0];
  Shape y = inputs.back();
  if (inputs.size() == 1) {
    require(op.axis >= 0 && op.count >= 0 && op.count <= std::ssize(x) - op.axis,
            "its input {} lacks the axes that it would replace", to_string(x));
    require(std::ranges::count(op.sizes, -1) <= 1, "only one of its sizes may be -1");
    Shape sizes = op.sizes;
    for (Index i = 0; i < std::ssize(sizes); ++i) {
      if (sizes[i] == 0) require_axis(op.axis + i, x);
      sizes[i] = sizes[i] == 0 ? x[op.axis + i] : sizes[i] == -1 ? 1 : sizes[i];
    }
    check_shape(sizes);
    if (const auto open = std::ranges::find(op.sizes, -1); open != op.sizes.end()) {
      const Index known = std::max<Index>(element_count(sizes), 1);
      sizes[open - op.sizes.begin()] = element_count(x, op.axis, op.axis + op.count) / known;
    }
    y.insert(y.erase(y.begin() + op.axis, y.begin() + op.axis + op.count), sizes.begin(), sizes.end());
    check_shape(y);
  }
  require(element_count(y) == element_count(x), "it cannot reshape {} ({} values) to {} ({} values)", to_string(x),
          element_count(x), to_string(y), element_count(y));
  return {y};
}

Shapes rule(const op::Transpose& op, Inputs inputs) {
  require_inputs(inputs, 1, 1);
  Shape y(inputs[0].size());
  std::iota(y.begin(), y.end(), 0);
  require(std::ranges::is_permutation(op.order, y), "its order must name each axis of {} once", to_string(inputs[0]));
  std::ranges::transform(op.order, y.begin(), [&](Index axis) { return inputs[0][axis]; });
  return {y};
}

Shapes rule(const op::Split& op, Inputs inputs) {
  require_inputs(inputs, 1, 1);
  require_axis(op.axis, inputs[0]);
  const Index size = inputs[0][op.axis];
  require(op.parts >= 1 && op.parts <= size && (!op.points.empty() || size % op.parts == 0),
          "it cannot cut a size of {} into {} equal parts", size, op.parts);
  if (!op.points.empty()) require_sizes("slice point", op.points, op.parts - 1, 1);
  Shapes parts(op.parts, inputs[0]);
  for (Index i = 0, begin = 0; i < op.parts; ++i) {
    const Index end = i + 1 == op.parts ? size : op.points.empty() ? begin + size / op.parts : op.points[i];
    require(end > begin, "its slice points must ascend and stay below the size, {}", size);
    parts[i][op.axis] = end - std::exchange(begin, end);
  }
  return parts;
}

Shapes rule(const op::Crop& op, Inputs inputs) {
  require_inputs(inputs, 1, 2);
  const Shape& x = inputs[0];
  require_axis(op.axis, x);
  require(inputs.back().size() == x.size(), "{} and {} differ in rank", to_string(x), to_string(inputs.back()));
  require_sizes("offset", op.before, x.size() - op.axis, 0);
  if (inputs.size() == 1) require_sizes("trim", op.after, op.before.size(), 0);
  Shape y = x;
  for (Index i = 0; i < std::ssize(op.before); ++i) {
    const Index axis = op.axis + i;
    y[axis] = inputs.size() == 2 ? inputs[1][axis] : x[axis] - op.before[i] - op.after[i];
    require(y[axis] >= 0 && op.before[i] + y[axis] <= x[axis],
            "it cannot take {} values from offset {} on axis {} of {}", y[axis], op.before[i], axis, to_string(x));
  }
  return {y};
}

Shapes rule(const op::Pad& op, Inputs inputs) {
  require_inputs(inputs, 1, 2);
  const Shape& x = inputs[0];
  require_axis(op.axis, x);
  require(inputs.back().size() == x.size(), "{} and {} differ in rank", to_string(x), to_string(inputs.back()));
  require_sizes("pad", op.before, x.size() - op.axis, 0);
  if (inputs.size() == 1) require_sizes("pad", op.after, op.before.size(), 0);
  Shape y = x;
  for (Index axis = op.axis; axis < std::ssize(x); ++axis) {
    const Index before = op.before[axis - op.axis];
    const Index after = inputs.size() == 2 ? inputs[1][axis] - x[axis] - before : op.after[axis - op.axis];
    require(after >= 0, "it cannot fit {} into {} from offset {} on axis {}", to_string(x), to_string(inputs.back()),
            before, axis);
    const Index widest = std::max(before, after);
    const Index needed = op.mode == op::Padding::kReflect ? widest + 1 : op.mode == op::Padding::kEdge ? 1 : 0;
    require(widest == 0 || x[axis] >= needed, "its input {} is too small to pad axis {} by {} in this mode",
            to_string(x), axis, widest);
    y[axis] += before + after;
  }
  return {y};
}

Shapes rule(const op::Concat& op, Inputs inputs) {
  require_inputs(inputs, 1, kMaxElements);
  Shape y = inputs[0];
  require_axis(op.axis, y);
  for (const Shape& part : inputs.subspan(1)) {
    Shape expected = y;
    if (part.size() == y.size()) expected[op.axis] = part[op.axis];
    require(part == expected, "it cannot join {} and {} along axis {}: their other sizes differ", to_string(inputs[0]),
            to_string(part), op.axis);
    y[op.axis] += part[op.axis];
  }
  return {y};
}

Shapes rule(const op::Gather& op, Inputs inputs) {
  require_inputs(inputs, 2, 2);
  Shape y = inputs[0];
  require_axis(op.axis, y);
  y.insert(y.erase(y.begin() + op.axis), inputs[1].begin(), inputs[1].end());
  return {y};
}

Shapes rule(const op::Scatter& op, Inputs inputs) {
  require_inputs(inputs, 2, 2);
  Shape y = inputs[0];
  require_images(y);
  require(inputs[1] == y, "its mask, {}, is not of its input's shape, {}", to_string(inputs[1]), to_string(y));
  if (op.size.empty()) {
    require_sizes("scale", op.zoom, 2, 1);
    require_sizes("trim", op.trim, 2, 0);
  } else {
    require_sizes("size", op.size, 2, 1);
  }
  for (int i = 0; i < 2; ++i) y[2 + i] = op.size.empty() ? y[2 + i] * op.zoom[i] - op.trim[i] : op.size[i];
  return {y};
}

Shapes rule(const op::Positions& op, Inputs inputs) { return rule(op::Softmax{op.axis}, inputs); }

Shapes rule(const op::NonZero& /*op*/, Inputs inputs) {
  require_inputs(inputs, 1, 1);
  require(inputs[0].size() == 1, "it needs a vector, not {}", to_string(inputs[0]));
  return {inputs[0]};
}

Shapes rule(const op::Recurrent& op, Inputs inputs) {
  const bool is_lstm = op.cell == op::Cell::kLstm;
  const Index states = is_lstm ? 2 : 1;
  if (inputs.size() != 3) require_inputs(inputs, 3 + states, 3 + states);
  const Shape& x = inputs[0];
  const Shape& weights = inputs[2];
  require(
      x.size() == 3 && x[0] > 0 && weights.size() == 2 && weights[0] == x[2] && x[2] == weights[1] * (is_lstm ? 4 : 1),
      "its weights {} do not suit its gates {}", to_string(weights), to_string(x));
  require(inputs[1] == Shape{x[0], x[1]}, "its markers are {}, not {} steps x {} streams", to_string(inputs[1]), x[0],
          x[1]);
  const Shape state = {1, x[1], weights[1]};
  for (const Shape& first : inputs.subspan(3))
    require(first == state, "a first state is {}, not {}", to_string(first), to_string(state));
  Shapes outputs(1 + states, state);
  outputs[0][0] = x[0];
  return outputs;
}

Shapes rule(const op::FilterGradient& op, Inputs inputs) {
  require_inputs(inputs, 2, 2);
  const Shape& x = inputs[0];
  require_sizes("kernel size", op.kernel, op.strides.size(), 1);
  require(x.size() > op.kernel.size() && inputs[1].size() == x.size() && op.groups >= 1,
          "its inputs {} and {} do not suit it", to_string(x), to_string(inputs[1]));
  const std::size_t axis = x.size() - op.kernel.size() - 1;
  Shape weights = op.kernel;
  weights.insert(weights.begin(), {inputs[1][axis], x[axis] / op.groups});
  check_shape(weights);
  const Shapes forward{x, weights, {weights[0]}};
  require(filter_shapes({op.strides, op.pads, op.dilations, op.groups}, forward, false)[0] == inputs[1],
          "its gradient {} does not suit its input {}", to_string(inputs[1]), to_string(x));
  return {weights};
}

Shapes rule(const op::PoolGradient& op, Inputs inputs) {
  require_inputs(inputs, 1, 2);
  const Shape& y = inputs[0];
  require_images(y);
  require_sizes("size", op.size, 2, 1);
  Shapes x{{y[0], y[1], op.size[0], op.size[1]}};
  const auto fits = [&](bool round_up) {
    return rule(op::Pool{op::Pooling::kMax, op.kernel, op.strides, op.pads, round_up}, x)[0] == y;
  };
  require(inputs.back() == y && (fits(true) || fits(false)), "its gradient {} does not suit its input {}", to_string(y),
          to_string(x[0]));
  return x;
}

Shapes rule(const op::LrnGradient& op, Inputs inputs) {
  require_inputs(inputs, 2, 2);
  require(inputs[0] == inputs[1], "its gradient {} does not suit its input {}", to_string(inputs[0]),
          to_string(inputs[1]));
  return rule(op::Lrn{op.size}, inputs.first(1));
}

Shapes rule(const op::Custom& op, Inputs inputs) {
  require(op.code != nullptr, "it is a custom layer without its code");
  Shapes outputs = op.code->shapes(inputs);
  require(outputs.size() == op.ranks.size(), "it has {} tops, but its shape rule gives {} shapes; give one for each",
          op.ranks.size(), outputs.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    require(std::ssize(outputs[i]) == op.ranks[i],
            "its shape rule gives {} for a top that had {} axes; keep their number", to_string(outputs[i]),
            op.ranks[i]);
  }
  return outputs;
}

}  // namespace
}  // namespace netc::rules

namespace netc {

std::vector<Shape> output_shapes(const Operator& op, std::span<const Shape> inputs) {
  std::vector<Shape> outputs = std::visit([&](const auto& each) { return rules::rule(each, inputs); }, op);
  std::ranges::for_each(outputs, check_shape);
  return outputs;
}

op::Pool resolve_window(op::Pool pool, const Shape& input) {
  if (pool.bins == 0) return pool;
  pool.kernel = pool.strides = {ceil_div(input[2], pool.bins), ceil_div(input[3], pool.bins)};
  pool.pads = {(pool.kernel[0] * pool.bins - input[2] + 1) / 2, (pool.kernel[1] * pool.bins - input[3] + 1) / 2};
  pool.bins = 0;
  return pool;
}

}  // namespace netc
