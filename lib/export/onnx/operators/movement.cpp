#include <algorithm>

#include "graph/builder.h"
#include "onnx/mapping.h"

namespace netc::onnx {

Wires map(const op::Reshape& op, const Node& node, Mapping& m) {
  if (!op.formulas.empty()) return {reshape(m.input(node), formula_sizes(op.formulas, node, m))};
  return {m.reshaped(node.inputs[0], m.extents(node.outputs[0]))};
}

Wires map(const op::Transpose& op, const Node& node, Mapping& m) {
  Shape moved = op.order;
  std::erase_if(moved, [&](Index axis) { return m.extents(node.inputs[0])[axis] == Extent{1}; });
  const bool is_reshape = std::ranges::is_sorted(moved) && std::ranges::all_of(moved, [&](Index axis) {
                            return axis == 0 || m.is_fixed(node.inputs[0], axis);
                          });
  return {is_reshape ? m.reshaped(node.inputs[0], m.extents(node.outputs[0])) : transpose(m.input(node), op.order)};
}

Wires map(const op::Split& op, const Node& node, Mapping& m) {
  const Wire x = m.input(node);
  if (m.is_fixed(node.inputs[0], op.axis)) {
    Shape sizes = map_each(node.outputs, [&](const ValueId part) { return m.graph.shape(part)[op.axis]; });
    return split(x, op.axis, sizes);
  }
  if (op.points.empty()) return call("Split", {x}, {{"axis", op.axis}}, op.parts);
  Wires parts;
  for (Index i = 0; i < op.parts; ++i)
    parts.push_back(slice(x, op.axis, i == 0 ? 0 : op.points[i - 1], i + 1 == op.parts ? kMaxElements : op.points[i]));
  return parts;
}

Wires map(const op::Crop& op, const Node& node, Mapping& m) {
  Shape axes;
  Shape begins;
  std::vector<Term> ends;
  for (Index i = 0; i < std::ssize(op.before); ++i) {
    const Index axis = op.axis + i;
    if (m.extents(node.inputs[0])[axis] == m.extents(node.outputs[0])[axis]) continue;
    axes.push_back(axis);
    begins.push_back(op.before[i]);
    ends.push_back(node.inputs.size() == 2 ? Term(m.size(node.inputs[1], axis) + op.before[i])
                                           : Term(op.after[i] == 0 ? kMaxElements : -op.after[i]));
  }
  if (axes.empty()) return {m.input(node)};
  return {call("Slice", {m.input(node), m.network.integers(begins), join(m.network, ends), m.network.integers(axes)})};
}

Wires map(const op::Pad& op, const Node& node, Mapping& m) {
  std::vector<Term> before(op.axis, 0);
  std::vector<Term> after = before;
  const std::vector<Term> computed = formula_sizes(op.formulas, node, m);
  before.insert(before.end(), computed.begin(), computed.begin() + std::ssize(computed) / 2);
  after.insert(after.end(), computed.begin() + std::ssize(computed) / 2, computed.end());
  for (Index i = 0; computed.empty() && i < std::ssize(op.before); ++i) {
    const Index axis = op.axis + i;
    before.emplace_back(op.before[i]);
    after.push_back(node.inputs.size() == 2
                        ? Term(m.size(node.inputs[1], axis) - m.size(node.inputs[0], axis) - op.before[i])
                        : Term(op.after[i]));
  }
  return {pad(m.input(node), before, after, op.value, names(op.mode)[static_cast<std::size_t>(op.mode)])};
}

Wires map(const op::Concat& op, const Node& node, Mapping& m) {
  const Index count = std::ssize(node.inputs);
  if (count == 1) return {m.input(node)};
  if (count > 2 && std::ranges::count(node.inputs, node.inputs[0]) == count) {
    Shape repeats(m.graph.shape(node.inputs[0]).size(), 1);
    repeats[op.axis] = count;
    return {call("Tile", {m.input(node), m.network.integers(repeats)})};
  }
  Wires parts;
  for (const ValueId part : node.inputs) parts.push_back(m.wire(part));
  return {concat(parts, op.axis)};
}

Wires map(const op::Gather& op, const Node& node, Mapping& m) {
  return {gather(m.input(node), to_integers(m.input(node, 1)), op.axis)};
}

Wires map(const op::Positions& op, const Node& node, Mapping& m) {
  const Extents& extents = m.extents(node.inputs[0]);
  const Wire line = to_floats(range(m.size(extents[op.axis])));
  return {expand(unsqueeze(line, axis_range(1, std::ssize(extents) - op.axis)), m.sizes(extents))};
}

Wires map(const op::NonZero& /*op*/, const Node& node, Mapping& m) {
  return {to_floats(squeeze(m.named(call("NonZero", {m.input(node)})), 0))};
}

}  // namespace netc::onnx
