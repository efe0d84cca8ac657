#include "onnx/mapping.h"

namespace netc::onnx {
namespace {

Wire resized_side(const op::Resize& op, Index axis, const Node& node, Mapping& m) {
  if (!op.formulas.empty()) return formula_size(op.formulas[axis - 2], node, m);
  if (m.is_fixed(node.outputs[0], axis) || node.inputs.size() == 2) return m.size(node.outputs[0], axis);
  const Wire in = m.size(node.inputs[0], axis);
  if (!op.factors.empty()) return to_integers(to_floats(in) * op.factors[axis - 2]);
  return op.sampling == op::Sampling::kNearest ? in * op.zoom : (in - 1) / op.shrink * op.zoom + 1;
}

Wire resized_shape(const op::Resize& op, const Node& node, Mapping& m) {
  return join(m.network, {m.size(node.inputs[0], 0), m.size(node.inputs[0], 1), resized_side(op, 2, node, m),
                          resized_side(op, 3, node, m)});
}

Wires resize_inputs_of(const op::Resize& op, const Node& node, Mapping& m) {
  if (op.formulas.size() == 4) {
    const Wires factors{m.network.constant(Tensor::filled({2}, 1)), formula_value(op.formulas[2], node, m),
                        formula_value(op.formulas[3], node, m)};
    return {m.input(node), {}, call("Concat", factors, {{"axis", 0}})};
  }
  if (op.factors.empty()) return {m.input(node), {}, {}, resized_shape(op, node, m)};
  return {m.input(node), {}, m.network.constant(Tensor({4}, {1, 1, op.factors[0], op.factors[1]}))};
}

Wire resize_by_coordinates(const op::Resize& op, const Node& node, Mapping& m) {
  constexpr std::array kRules = {
      "", "asymmetric", "half_pixel", "pytorch_half_pixel", "tf_half_pixel_for_nn", "align_corners"};
  constexpr std::array kRoundings = {"floor", "ceil", "round_prefer_floor", "round_prefer_ceil"};
  return call("Resize", resize_inputs_of(op, node, m),
              {{"coordinate_transformation_mode", kRules[static_cast<std::size_t>(op.coordinates)]},
               {"mode", op.sampling == op::Sampling::kNearest ? "nearest" : "linear"},
               {"nearest_mode", kRoundings[static_cast<std::size_t>(op.rounding)]}});
}

// Whether no two values of a plane can have the same position.
bool has_distinct_positions(const Node* writer) {
  const auto* pool = writer == nullptr ? nullptr : std::get_if<op::Pool>(&writer->op);
  return pool != nullptr && pool->mask &&
         (pool->bins > 0 || (pool->kernel[0] <= pool->strides[0] && pool->kernel[1] <= pool->strides[1]));
}

}  // namespace

Wires map(const op::Resize& op, const Node& node, Mapping& m) {
  Wire x = m.input(node);
  if (op.coordinates != op::Coordinates::kExact) return {resize_by_coordinates(op, node, m)};
  if (op.sampling == op::Sampling::kBilinear) {
    const Wire sizes = resized_shape(op, node, m);
    return {
        call("Resize", {x, {}, {}, sizes}, {{"coordinate_transformation_mode", "align_corners"}, {"mode", "linear"}})};
  }
  if (node.inputs.size() == 1 && op.size.empty() && op.factors.empty() && op.formulas.empty()) {
    const auto zoom = static_cast<float>(op.zoom);
    return {call("Resize", {x, {}, m.network.constant(Tensor({4}, {1, 1, zoom, zoom}))},
                 {{"coordinate_transformation_mode", "asymmetric"}, {"mode", "nearest"}, {"nearest_mode", "floor"}})};
  }
  // At other ratios, Resize's rounded coordinates would pick a neighbour now and then.
  for (Index axis = 2; axis < 4; ++axis) {
    const Wire side = resized_side(op, axis, node, m);
    x = gather(x, range(side) * m.size(node.inputs[0], axis) / side, axis);
  }
  return {x};
}

Wires map(const op::Scatter& op, const Node& node, Mapping& m) {
  const ValueId x = node.inputs[0];
  const auto side = [&](Index i) {
    if (!op.formulas.empty()) return formula_size(op.formulas[i], node, m);
    return op.size.empty() ? m.size(x, 2 + i) * op.zoom[i] - op.trim[i] : m.size(node.outputs[0], 2 + i);
  };
  const Wire height = side(0);
  const Wire width = side(1);
  const Wire area = height * width;
  const auto scatter = [&](Wire length, Wire positions, Wire values) {
    const Wire zeros = filled(m.network, 0, {m.size(x, 0), m.size(x, 1), length});
    return m.named(call("ScatterElements", {zeros, to_integers(positions), values}, {{"axis", 2}}));
  };
  const Wire values = reshape(m.input(node), {0, 0, -1});
  const Wire positions = reshape(m.input(node, 1), {0, 0, -1});
  if (has_distinct_positions(m.writer(node.inputs[1])))
    return {reshape(scatter(area, positions, values), {0, 0, height, width})};

  // ONNX leaves open which of several values for one position wins, so all but the last go to a spare position.
  const Wire count = m.size(x, 2) * m.size(x, 3);
  const Wires sorted = call("TopK", {call("Floor", {positions}), count}, {{"axis", 2}}, 2);
  const Wire next = slice(pad(sorted[0], {0, 0, 0}, {0, 0, 1}, -1), 2, 1, count + 1);
  const Wire planes = scatter(area + 1, where(greater(sorted[0], next), to_integers(sorted[0]), area),
                              call("GatherElements", {values, sorted[1]}, {{"axis", 2}}));
  return {reshape(slice(planes, 2, 0, area), {0, 0, height, width})};
}

}  // namespace netc::onnx
