#include "caffe/coordinates.h"

#include <cmath>

namespace netc::caffe {

std::optional<Coordinates::Map> Coordinates::follow(const Node& node) const {
  if (graph_.shape(node.inputs[0]).size() != 4) return {};
  Map map = maps_[node.inputs[0]];
  const auto slide = [&](const Shape& extents, const Shape& strides, const Shape& pads, bool transposed) {
    for (int i = 0; i < 2; ++i) {
      const double centre = static_cast<double>(extents[i] - 1) / 2 - static_cast<double>(pads[i]);
      if (transposed) map.step[i] /= static_cast<double>(strides[i]);
      map.start[i] += (transposed ? -centre : centre) * map.step[i];
      if (!transposed) map.step[i] *= static_cast<double>(strides[i]);
    }
    return map;
  };
  const auto filter = [&](const op::Filter& op, bool transposed) -> std::optional<Map> {
    if (op.strides.size() != 2) return {};
    const Shape& weights = graph_.shape(node.inputs[kWeightsInput]);
    const Shape extents = {op.dilations[0] * (weights[2] - 1) + 1, op.dilations[1] * (weights[3] - 1) + 1};
    return slide(extents, op.strides, op.pads, transposed);
  };
  if (const auto* conv = std::get_if<op::Conv>(&node.op)) return filter(*conv, false);
  if (const auto* deconv = std::get_if<op::ConvTranspose>(&node.op)) return filter(*deconv, true);
  if (const auto* pool = std::get_if<op::Pool>(&node.op); pool != nullptr && pool->bins == 0) {
    return slide(pool->kernel, pool->strides, pool->pads, false);
  }
  if (const auto* crop = std::get_if<op::Crop>(&node.op); crop != nullptr && crop->axis <= 2) {
    return slide({1, 1}, {1, 1}, {-crop->before[2 - crop->axis], -crop->before[3 - crop->axis]}, false);
  }
  const auto* concat = std::get_if<op::Concat>(&node.op);
  const auto* split = std::get_if<op::Split>(&node.op);
  const bool stays = std::holds_alternative<op::Elementwise>(node.op) || std::holds_alternative<op::Lrn>(node.op) ||
                     std::holds_alternative<op::Softmax>(node.op) || (concat != nullptr && concat->axis < 2) ||
                     (split != nullptr && split->axis < 2);
  return stays ? std::optional(map) : std::nullopt;
}

std::optional<std::array<double, 2>> Coordinates::offset(ValueId x, ValueId reference) {
  while (maps_.size() < graph_.values.size()) maps_.push_back({std::ssize(maps_)});
  for (; nodes_followed_ < graph_.nodes.size(); ++nodes_followed_) {
    const Node& node = graph_.nodes[nodes_followed_];
    if (const std::optional<Map> map = follow(node)) {
      for (const ValueId output : node.outputs) maps_[output] = *map;
    }
  }
  const Map& from = maps_[x];
  const Map& to = maps_[reference];
  std::array<double, 2> offset{};
  for (int i = 0; i < 2; ++i) {
    if (from.root != to.root || !(std::abs(from.step[i] / to.step[i] - 1) < 1e-9)) return {};
    offset[i] = (to.start[i] - from.start[i]) / from.step[i];
  }
  return offset;
}

}  // namespace netc::caffe
