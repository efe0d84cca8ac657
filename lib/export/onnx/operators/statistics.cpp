#include <cmath>
#include <limits>

#include "graph/builder.h"
#include "onnx/mapping.h"

namespace netc::onnx {

Wires map(const op::Lrn& op, const Node& node, Mapping& m) {
  const Wire x = m.input(node);
  const auto lrn = [&](float alpha, float bias) {
    return m.named(call("LRN", {x}, {{"alpha", alpha}, {"beta", op.beta}, {"bias", bias}, {"size", op.size}}));
  };
  if (op.alpha > 0 && op.beta > 0) {
    // OpenVINO gets a bias with a fraction wrong, so that one is factored out.
    return {op.k > 0 && op.k != std::floor(op.k) ? lrn(op.alpha / op.k, 1) * std::pow(op.k, -op.beta)
                                                 : lrn(op.alpha, op.k)};
  }
  // ONNX Runtime's LRN refuses the others.
  const Wire squares = reshape(x * x, {0, 1, m.size(node.inputs[0], 1), -1});
  const Wire means = call(
      "AveragePool", {squares},
      {{"count_include_pad", 1}, {"kernel_shape", Shape{op.size, 1}}, {"pads", Shape{op.size / 2, 0, op.size / 2, 0}}});
  return {x / binary("Pow", reshape(means, m.sizes(m.extents(node.inputs[0]))) * op.alpha + op.k, op.beta)};
}

Wires map(const op::Softmax& op, const Node& node, Mapping& m) {
  return {call("Softmax", {m.input(node)}, {{"axis", op.axis}})};
}

Wires map(const op::Reduce& op, const Node& node, Mapping& m) {
  const Wire x = m.input(node);
  if (op.axes.empty()) return {x};
  return {op.method == op::Reduction::kSum
              ? sum(x, op.axes, op.keep_axes)
              : reduce(op.method == op::Reduction::kMean ? "ReduceMean" : "ReduceMax", x, op.axes, op.keep_axes)};
}

Wires map(const op::Standardize& op, const Node& node, Mapping& m) {
  const Shape axes = axis_range(op.axis, op.axis + op.count);
  const Wire centred = m.input(node) - reduce("ReduceMean", m.input(node), axes, true);
  return {centred / call("Sqrt", {reduce("ReduceMean", binary("Pow", centred, 2), axes, true) + op.epsilon})};
}

Wires map(const op::SuppressBoxes& op, const Node& node, Mapping& m) {
  const Wire x = m.input(node);
  return {to_floats(m.named(call(
      "NonMaxSuppression",
      {x, m.input(node, 1), op.formulas.empty() ? m.network.integers({op.most}) : formula_size(op.formulas[0], node, m),
       Term(op.overlap).like(x), Term(op.threshold).like(x)},
      {{"center_point_box", Index{op.centred}}})))};
}

// In ONNX, ties go to the lower index.
Wires map(const op::TopK& op, const Node& node, Mapping& m) {
  const Wire x = m.input(node);
  const Wire k = op.formulas.empty() ? m.network.integers({op.k}) : formula_size(op.formulas[0], node, m);
  if (Term(k).known() == 1) {
    const Wire index = m.named(call("ArgMax", {x}, {{"axis", op.axis}, {"select_last_index", Index{!op.lower_first}}}));
    return {reduce("ReduceMax", x, {op.axis}, true), to_floats(index)};
  }
  if (op.lower_first) {
    const Wires best = call("TopK", {x, k}, {{"axis", op.axis}}, 2);
    return {best[0], to_floats(best[1])};
  }
  const Wire backwards = m.network.integers({-1});
  const Wire start = m.network.integers({std::numeric_limits<Index>::min()});
  const Wire reversed = call("Slice", {x, backwards, start, m.network.integers({op.axis}), backwards});
  const Wires best = call("TopK", {reversed, k}, {{"axis", op.axis}}, 2);
  return {best[0], to_floats(m.size(node.inputs[0], op.axis) - 1 - best[1])};
}

}  // namespace netc::onnx
