#include "graph/shape_rules.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "graph/rule_checks.h"
#include "netc/custom_layer.h"

namespace netc::rules {
namespace {

using detection::rule;

// For an operator that has either no formulas or `count` of them.
void require_own_inputs(Inputs inputs, Index own, const Formulas& formulas, std::size_t count) {
  require_inputs(inputs, own, formulas.empty() ? own : kMaxElements);
  require(formulas.empty() || formulas.size() == count, "it needs {} formulas, not {}", count, formulas.size());
}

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
  require(element_count(inputs[kWeightsInput]) > 0, "its weights, {}, are empty", Shown{inputs[kWeightsInput]});
}

Shapes with_epilogue(const Steps& epilogue, Shape value, Index channels, Inputs inputs) {
  require(inputs[kBiasInput] == Shape{channels}, "its bias is {}, not {}", Shown{inputs[kBiasInput]}, channels);
  check_shape(value);
  return with_steps(epilogue, std::move(value), inputs.subspan(kFirstEpilogueInput));
}

// Gives a window's two pads by a rule other than kStated.
void pad_alike(op::PadRule rule, Index size, Index extent, Index stride, Shape& pads, Shape& end_pads) {
  const Index total = std::max<Index>((ceil_div(size, stride) - 1) * stride + extent - size, 0);
  pads.push_back(rule == op::PadRule::kSameUpper ? total / 2 : total - total / 2);
  end_pads.push_back(total - pads.back());
}

Shapes filter_shapes(const op::Filter& op, Inputs inputs, bool transposed) {
  require_weighted_inputs(op.epilogue, inputs);
  const Shape& x = inputs[0];
  const Shape& weights = inputs[kWeightsInput];
  const std::size_t spatial = op.strides.size();
  require_sizes("stride", op.strides, spatial, 1);
  require_sizes("pad", op.pads, spatial, 0);
  require_sizes("pad", op.pads_at_end(), spatial, transposed ? -kMaxElements : 0);
  require(!transposed || op.pad_rule == op::PadRule::kStated, "its pads must be stated");
  require_sizes("dilation", op.dilations, spatial, 1);
  require(weights.size() == spatial + 2 && x.size() > spatial, "its weights {} do not suit its input {}",
          Shown{weights}, Shown{x});
  require(op.groups >= 1 && weights[0] % op.groups == 0, "{} groups do not divide {} channels", op.groups, weights[0]);

  const std::size_t axis = x.size() - spatial - 1;
  const Index grouped = weights[1] * op.groups;
  const Index channels = transposed ? weights[0] : grouped;
  require(x[axis] == channels, "it takes {} channels, but its input is {}", channels, Shown{x});
  Shape y = x;
  y[axis] = transposed ? grouped : weights[0];
  const op::Filter padded =
      resolve_pads({op.strides, op.pads, op.dilations, 1, {}, op.end_pads, op.pad_rule}, x, weights);
  for (std::size_t i = 0; i < spatial; ++i) {
    const Index pads = padded.pads[i] + padded.pads_at_end()[i];
    const Index in = x[axis + 1 + i];
    const Index extent = op.dilations[i] * (weights[2 + i] - 1) + 1;
    const Index slack = transposed ? op.strides[i] * (in - 1) + extent - pads - 1 : in + pads - extent;
    require(in > 0 && slack >= 0, "its input {} is too small for a kernel that spans {} with a pad of {}", Shown{x},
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

Shapes rule(const op::BatchMatMul& /*op*/, Inputs inputs) {
  require_inputs(inputs, 2, 2);
  const Shape& a = inputs[0];
  const Shape& b = inputs[1];
  require(a.size() >= 2 && a.size() == b.size() && std::equal(a.begin(), a.end() - 2, b.begin()) &&
              a.back() == b[b.size() - 2],
          "it cannot multiply {} by {}", to_string(a), to_string(b));
  Shape y = a;
  y.back() = b.back();
  return {y};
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
  const auto require_window = [](const op::Pool& window) {
    require_sizes("kernel size", window.kernel, 2, 1);
    require_sizes("stride", window.strides, 2, 1);
  };
  if (pool.bins == 0) require_window(pool);
  const op::Pool op = resolve_window(pool, x);
  require_window(op);
  require_sizes("pad", op.pads, 2, 0);
  require_sizes("pad", op.pads_at_end(), 2, 0);
  Shape y = x;
  for (int i = 0; i < 2; ++i) {
    const Index widest = std::max(op.pads[i], op.pads_at_end()[i]);
    require(widest < op.kernel[i], "its pad, {}, must be less than its kernel size, {}", widest, op.kernel[i]);
    const Index slack =
        x[2 + i] + op.pads[i] + op.pads_at_end()[i] - op.kernel[i] + (op.round_up ? op.strides[i] - 1 : 0);
    require(x[2 + i] > 0 && slack >= 0, "its input {} is too small for a kernel of {}", to_string(x), op.kernel[i]);
    y[2 + i] = slack / op.strides[i] + 1;
    const bool padded = op.pads[0] > 0 || op.pads[1] > 0 || !op.end_pads.empty();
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

Shapes rule(const op::Standardize& op, Inputs inputs) {
  require_inputs(inputs, 1, 1);
  require_axis(op.axis, inputs[0]);
  require(op.count >= 1 && op.count <= std::ssize(inputs[0]) - op.axis, "its input {} lacks its axes",
          to_string(inputs[0]));
  return {inputs[0]};
}

Shapes rule(const op::Resize& op, Inputs inputs) {
  require_inputs(inputs, 1, op.formulas.empty() ? 2 : kMaxElements);
  std::ranges::for_each(op.formulas.empty() ? inputs : inputs.first(1), require_images);
  require(op.formulas.empty() || op.formulas.size() == 2 || op.formulas.size() == 4, "it needs two or four formulas");
  const auto is_factor = [](float factor) { return factor > 0 && factor <= kMaxExactInteger; };
  const std::vector<float> factors = resolve_factors(op, inputs).factors;
  require(factors.empty() || (factors.size() == 2 && std::ranges::all_of(factors, is_factor)),
          "it needs two positive factors");
  require_sizes("factor", {op.shrink, op.zoom}, 2, 1);
  if (!op.size.empty()) require_sizes("size", op.size, 2, 1);
  Shape y = inputs[0];
  for (int i = 0; i < 2; ++i) {
    Index& side = y[2 + i];
    require(side > 0, "its input {} is empty", to_string(inputs[0]));
    if (!op.formulas.empty()) {
      side = op.formulas[i].size(inputs);
    } else if (inputs.size() == 2) {
      side = inputs[1][2 + i];
    } else if (!op.factors.empty()) {
      side = static_cast<Index>(static_cast<float>(side) * op.factors[i]);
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
  require_own_inputs(inputs, 1, op.formulas, 1);
  const Index k = op.formulas.empty() ? op.k : op.formulas[0].size(inputs);
  Shape y = inputs[0];
  require_axis(op.axis, y);
  require(op.k >= 1 && k <= y[op.axis], "it cannot take the top {} of {} values", k, y[op.axis]);
  if (op.exact_indices) require_exact("its indices", static_cast<double>(y[op.axis]));
  y[op.axis] = k;
  return {y, y};
}

Shapes rule(const op::Reshape& op, Inputs inputs) {
  require_inputs(inputs, 1, op.formulas.empty() ? 2 : kMaxElements);
  const Shape& x = inputs[0];
  Shape y = inputs.back();
  if (!op.formulas.empty()) {
    y = sizes_from(op.formulas, inputs);
    check_shape(y);
  } else if (inputs.size() == 1) {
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

Shapes rule(const op::Expand& op, Inputs inputs) {
  require_inputs(inputs, 1, kMaxElements);
  const Shape y = sizes_from(op.formulas, inputs);
  require(std::ranges::equal(inputs[0], y, [](Index from, Index to) { return from == 1 || from == to; }),
          "it cannot repeat {} to give {}", to_string(inputs[0]), to_string(y));
  return {y};
}

Shapes rule(const op::Slice& op, Inputs inputs) {
  require_inputs(inputs, 1, kMaxElements);
  Shape y = inputs[0];
  require_axis(op.axis, y);
  require_sizes("step", {op.step}, 1, -kMaxElements);
  const Index first = op.first.size(inputs, -1);
  const Index count = op.count.size(inputs);
  const Index last = first + (count - 1) * op.step;
  require(count == 0 || (std::min(first, last) >= 0 && std::max(first, last) < y[op.axis]),
          "it cannot take {} values from offset {} on axis {} of {}", count, first, op.axis, to_string(y));
  y[op.axis] = count;
  return {y};
}

Shapes rule(const op::Sizes& op, Inputs inputs) {
  require_inputs(inputs, 1, kMaxElements);
  for (const Formula& formula : op.formulas) require_exact("the sizes that it uses as values", formula.value(inputs));
  return {{std::ssize(op.formulas)}};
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
  if (!op.formulas.empty() && !inputs.empty()) return rule(resolve_pads(op, inputs), inputs.first(1));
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
  require_own_inputs(inputs, 2, op.formulas, 2);
  Shape y = inputs[0];
  require_images(y);
  require(inputs[1] == y, "its mask, {}, is not of its input's shape, {}", to_string(inputs[1]), to_string(y));
  if (!op.formulas.empty()) return {{y[0], y[1], op.formulas[0].size(inputs), op.formulas[1].size(inputs)}};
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

Shapes rule(const op::SuppressBoxes& op, Inputs inputs) {
  require_own_inputs(inputs, 2, op.formulas, 1);
  const Shape& scores = inputs[1];
  require(scores.size() == 3 && inputs[0] == Shape{scores[0], scores[2], 4}, "its boxes {} do not suit its scores {}",
          to_string(inputs[0]), to_string(scores));
  require_sizes("number of boxes", {op.most}, 1, 0);
  require_exact("its indices", static_cast<double>(std::ranges::max(scores)));
  return {{scores[0] * scores[1] * std::min(most_boxes(op, inputs), scores[2]), 3}};
}

Shapes rule(const op::Recurrent& op, Inputs inputs) {
  const bool is_lstm = op.cell == op::Cell::kLstm;
  const Index states = is_lstm ? 2 : 1;
  if (inputs.size() != 3) require_inputs(inputs, 3 + states, 3 + states);
  const Shape& x = inputs[0];
  const Shape& weights = inputs[2];
  require(
      x.size() == 3 && x[0] > 0 && weights.size() == 2 && weights[0] == x[2] && x[2] == weights[1] * gates_of(op.cell),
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
  const op::PadRule rule = std::exchange(pool.pad_rule, op::PadRule::kStated);
  if (rule == op::PadRule::kStated && pool.bins == 0) return pool;
  pool.pads = pool.end_pads = {};
  if (pool.bins == 0) {
    for (int i = 0; i < 2; ++i)
      rules::pad_alike(rule, input[2 + i], pool.kernel[i], pool.strides[i], pool.pads, pool.end_pads);
    return pool;
  }
  pool.kernel = pool.strides = {ceil_div(input[2], pool.bins), ceil_div(input[3], pool.bins)};
  pool.pads = {(pool.kernel[0] * pool.bins - input[2] + 1) / 2, (pool.kernel[1] * pool.bins - input[3] + 1) / 2};
  pool.bins = 0;
  return pool;
}

op::Filter resolve_pads(op::Filter filter, const Shape& x, const Shape& weights) {
  const op::PadRule rule = std::exchange(filter.pad_rule, op::PadRule::kStated);
  if (rule == op::PadRule::kStated) return filter;
  filter.pads = filter.end_pads = {};
  const std::size_t spatial = filter.strides.size();
  for (std::size_t i = 0; i < spatial; ++i) {
    rules::pad_alike(rule, x[x.size() - spatial + i], filter.dilations[i] * (weights[2 + i] - 1) + 1, filter.strides[i],
                     filter.pads, filter.end_pads);
  }
  return filter;
}

op::Resize resolve_factors(op::Resize resize, std::span<const Shape> inputs) {
  for (std::size_t i = 2; i < resize.formulas.size(); ++i)
    resize.factors.push_back(static_cast<float>(calculate(Arithmetic::kSingle, resize.formulas[i].value(inputs), 0)));
  return resize;
}

op::Pad resolve_pads(op::Pad pad, std::span<const Shape> inputs) {
  if (pad.formulas.empty()) return pad;
  const Shape both = sizes_from(std::exchange(pad.formulas, {}), inputs);
  pad.before.assign(both.begin(), both.begin() + std::ssize(both) / 2);
  pad.after.assign(both.begin() + std::ssize(both) / 2, both.end());
  return pad;
}

}  // namespace netc
