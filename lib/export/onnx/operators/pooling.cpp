// Engines disagree about ceil_mode, so Caffe's last window comes from more padding at the end.

#include <algorithm>

#include "graph/shape_rules.h"
#include "onnx/mapping.h"

namespace netc::onnx {
namespace {

// How far past the input's end the windows must be allowed to reach. Never less than the declared pad.
Index reach(const op::Pool& op, Index side, const Node& node, const Mapping& m) {
  const Extent& in = m.extents(node.inputs[0])[2 + side];
  const Index pad = op.pads[side];
  if (!in.is_fixed()) return op.round_up ? pad + op.strides[side] - 1 : pad;
  const Index last_start = (m.graph.shape(node.outputs[0])[2 + side] - 1) * op.strides[side] - pad;
  return std::max(last_start + op.kernel[side] - in.size, pad);
}

// Of the windows that start inside the input or its leading pad.
Wires pool_windows(const op::Pool& op, const Shape& reaches, const Node& node, Mapping& m) {
  const Shape ends = {std::min(reaches[0], op.kernel[0] - 1), std::min(reaches[1], op.kernel[1] - 1)};
  const bool is_padded = op.pads != Shape{0, 0};
  const bool overhangs = ends != op.pads;
  Wire x = m.input(node);
  Shape pads = {op.pads[0], op.pads[1], ends[0], ends[1]};
  if (op.method == op::Pooling::kAverage && is_padded && overhangs) {
    // Caffe's divisor counts the pad but not the overhang, where ONNX's counts both or neither.
    const std::vector<Term> sides = {0, 0, op.pads[0], op.pads[1]};
    x = pad(x, sides, sides, 0);
    pads = {0, 0, ends[0] - op.pads[0], ends[1] - op.pads[1]};
  }
  std::vector<Attribute> window = {{"kernel_shape", op.kernel}, {"pads", pads}, {"strides", op.strides}};
  if (op.method == op::Pooling::kAverage) {
    window.push_back({"count_include_pad", Index{is_padded && !overhangs}});
    return {m.named(call("AveragePool", {x}, window))};
  }
  Wires results = call("MaxPool", {x}, window, std::ssize(node.outputs));
  m.named(results.front());
  // ONNX counts positions through the whole batch.
  if (op.mask) results[1] = to_floats(binary("Mod", results[1], m.size(node.inputs[0], 2) * m.size(node.inputs[0], 3)));
  return results;
}

// Without a pad, Caffe keeps a last window that lies wholly outside the input.
void add_outside_windows(Wires& results, const op::Pool& op, const Node& node, Mapping& m) {
  std::vector<Term> extra(4, 0);
  Wires counts;
  for (Index side = 0; side < 2; ++side) {
    const Wire in = m.size(node.inputs[0], 2 + side);
    const Wire steps = (in + (op.strides[side] - 1 - op.kernel[side])) / op.strides[side];
    extra[2 + side] = op.strides[side] > op.kernel[side] ? Term(steps - (in - 1) / op.strides[side]) : Term(0);
    counts.push_back(steps + 1);
  }
  const bool averages = op.method == op::Pooling::kAverage;
  results[0] = pad(results[0], {0, 0, 0, 0}, extra, averages ? 0 : kLowest);
  if (op.mask) results[1] = pad(results[1], {0, 0, 0, 0}, extra, -1);
  // Its average is 0 over what is left of the input, which is NaN if it starts just at the end.
  for (Index side = 0; averages && side < 2; ++side) {
    const Wire left = to_floats(m.size(node.inputs[0], 2 + side) - range(counts[side]) * op.strides[side]);
    results[0] = results[0] + unsqueeze(0 / left, side == 0 ? Shape{1} : Shape{0});
  }
}

// The window depends on the input's size, which attributes cannot, so each bin becomes two axes to reduce.
Wire pool_bins(const op::Pool& op, const Node& node, Mapping& m) {
  std::vector<Term> before(2, 0);
  std::vector<Term> after(2, 0);
  std::vector<Term> blocks(2, 0);
  for (Index axis = 2; axis < 4; ++axis) {
    const Wire in = m.size(node.inputs[0], axis);
    const Wire kernel = (in + (op.bins - 1)) / op.bins;
    const Wire missing = kernel * op.bins - in;
    before.emplace_back((missing + 1) / 2);
    after.emplace_back(missing / 2);
    blocks.insert(blocks.end(), {op.bins, kernel});
  }
  const bool averages = op.method == op::Pooling::kAverage;
  const Wire padded = pad(m.input(node), before, after, averages ? 0 : kLowest);
  return reduce(averages ? "ReduceMean" : "ReduceMax", reshape(padded, blocks), {3, 5}, false);
}

// For the windows that follow ONNX's own rules.
Wire pool_as_stated(const op::Pool& pool, const Node& node, Mapping& m) {
  require(!pool.mask, "ONNX cannot give the mask of such windows");
  const bool averages = pool.method == op::Pooling::kAverage;
  Shape ends = pool.pads_at_end();
  // Before opset 22, ONNX's shape inference keeps a last window that starts in the far pad. A shorter pad has none.
  for (Index side = 0; side < 2 && pool.round_up && m.has_fixed_plane(node.inputs[0]); ++side) {
    const Index last_start = (m.graph.shape(node.outputs[0])[2 + side] - 1) * pool.strides[side] - pool.pads[side];
    const Index reached = last_start + pool.kernel[side] - m.graph.shape(node.inputs[0])[2 + side];
    ends[side] = std::clamp<Index>(reached, 0, ends[side]);
  }
  std::vector<Attribute> window = {
      {"kernel_shape", pool.kernel}, {"strides", pool.strides}, {"ceil_mode", Index{pool.round_up}}};
  window.push_back(pool.pad_rule == op::PadRule::kStated
                       ? Attribute{"pads", Shape{pool.pads[0], pool.pads[1], ends[0], ends[1]}}
                       : auto_pad(pool.pad_rule));
  if (averages) window.push_back({"count_include_pad", Index{pool.counts_pads}});
  return call(averages ? "AveragePool" : "MaxPool", {m.input(node)}, window);
}

Wires pool_whole_plane(const op::Pool& op, Wire x, Mapping& m) {
  const Wire y = m.named(call(op.method == op::Pooling::kMax ? "GlobalMaxPool" : "GlobalAveragePool", {x}));
  if (!op.mask) return {y};
  return {y, to_floats(call("ArgMax", {reshape(x, {0, 0, -1, 1})}, {{"axis", 2}}))};
}

}  // namespace

Wires map(const op::Pool& pool, const Node& node, Mapping& m) {
  if (pool.bins == 0 && (!pool.end_pads.empty() || pool.pad_rule != op::PadRule::kStated || !pool.counts_pads))
    return {pool_as_stated(pool, node, m)};
  const Shape& in = m.graph.shape(node.inputs[0]);
  const bool is_fixed = m.has_fixed_plane(node.inputs[0]);
  const op::Pool op = resolve_window(pool, in);
  const bool is_padded = op.pads != Shape{0, 0};
  if (pool.bins == 1 || (is_fixed && !is_padded && op.kernel == Shape{in[2], in[3]}))
    return pool_whole_plane(op, m.input(node), m);
  if (pool.bins > 0 && !is_fixed) {
    if (op.mask)
      fail(ErrorKind::kModel, "ONNX cannot give the mask of bins whose size is free; leave out {}", Option::kDynamic);
    return {pool_bins(pool, node, m)};
  }
  const Shape reaches = {reach(op, 0, node, m), reach(op, 1, node, m)};
  Wires results = pool_windows(op, reaches, node, m);
  if (!is_padded && (reaches[0] >= op.kernel[0] || reaches[1] >= op.kernel[1]))
    add_outside_windows(results, op, node, m);
  return results;
}

}  // namespace netc::onnx
