#include "cpu/kernels/pointwise.h"
#include "cpu/planning/lowering.h"

// Operators that only move values. Most become another view of the same memory.
namespace netc::cpu {
namespace {

// Calls body(part, its place in `whole`) for each part in turn.
template <class Body>
void for_each_part(const Graph& graph, std::span<const ValueId> parts, const View& whole, Index axis,
                   const Body& body) {
  Index first = 0;
  for (const ValueId part : parts) {
    const Index size = graph.shape(part)[axis];
    body(part, whole.sliced(axis, first, size));
    first += size;
  }
}

// A channel shuffle ends by joining N x rest x groups x H x W, a transposed view of images, into images again.
bool lower_channel_shuffle(Planner& planner, const View& input, ValueId output) {
  if (input.rank() != 5 || input.shape[1] < 4 || input.shape[2] < 2 || input.shape[2] > 4) return false;
  const Shape shape{input.shape[0], input.shape[1] * input.shape[2], input.shape[3], input.shape[4]};
  const std::optional<View> images = input.transposed({0, 2, 1, 3, 4}).reshaped(shape);
  if (shape != planner.graph().shape(output) || !images || !images->is_channels_last()) return false;
  const Operand from = as_images(*images);
  const Operand to = as_images(planner.channels_last_output(output));
  planner.emit(make_channel_shuffle(input.shape[2], from.layout, to.layout, planner.machine()), {from}, to);
  return true;
}

}  // namespace

void assign_homes(Planner& planner) {
  const Graph& graph = planner.graph();
  const auto offer = [&](ValueId value, const std::optional<View>& home) {
    if (home && !planner.home(value)) planner.set_home(value, *home);
  };
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    const ValueId output = node->outputs[0];
    const Shape& shape = graph.shape(output);
    if (element_count(shape) == 0) continue;
    const auto* concat = std::get_if<op::Concat>(&node->op);
    if (concat != nullptr && !planner.home(output)) {
      const bool of_channels = shape.size() == 4 && concat->axis == 1;
      planner.set_home(output, of_channels ? planner.new_channels_last(shape) : planner.new_plain(shape));
    }
    const std::optional<View> home = planner.home(output);
    if (!home) continue;
    if (concat != nullptr) for_each_part(graph, node->inputs, *home, concat->axis, offer);
    if (std::holds_alternative<op::Reshape>(node->op))
      offer(node->inputs[0], home->reshaped(graph.shape(node->inputs[0])));
    if (const auto* transpose = std::get_if<op::Transpose>(&node->op)) {
      offer(node->inputs[0], home->transposed(inverse_of(transpose->order)));
    }
  }
}

bool lower(Planner& planner, const Node& node, const op::Concat& op) {
  const std::optional<View>& whole = planner.home(node.outputs[0]);
  if (!whole) return false;
  for_each_part(planner.graph(), node.inputs, *whole, op.axis,
                [&](ValueId part, const View& place) { planner.copy(planner.view(part), place); });
  planner.bind(node.outputs[0], *whole);
  return true;
}

bool lower(Planner& planner, const Node& node, const op::Split& op) {
  for_each_part(planner.graph(), node.outputs, planner.view(node.inputs[0]), op.axis,
                [&](ValueId part, const View& place) { planner.bind(part, place); });
  return true;
}

bool lower(Planner& planner, const Node& node, const op::Crop& op) {
  View view = planner.view(node.inputs[0]);
  for (Index axis = op.axis; axis < view.rank(); ++axis) {
    view = view.sliced(axis, op.before[axis - op.axis], planner.graph().shape(node.outputs[0])[axis]);
  }
  planner.bind(node.outputs[0], view);
  return true;
}

bool lower(Planner& planner, const Node& node, const op::Transpose& op) {
  planner.bind(node.outputs[0], planner.view(node.inputs[0]).transposed(op.order));
  return true;
}

bool lower(Planner& planner, const Node& node, const op::Reshape& /*op*/) {
  const View input = planner.view(node.inputs[0]);
  const ValueId output = node.outputs[0];
  const Shape& shape = planner.graph().shape(output);
  if (const std::optional<View> same_memory = input.reshaped(shape)) {
    planner.bind(output, *same_memory);
    return true;
  }
  if (lower_channel_shuffle(planner, input, output)) return true;
  // Images are most likely wanted with their channels last.
  std::optional<View> destination;
  if (shape.size() == 4) destination = planner.channels_last_output(output).reshaped(input.shape);
  if (!destination) destination = planner.plain_output(output).reshaped(input.shape);
  if (destination) planner.copy(input, *destination);
  return destination.has_value();
}

}  // namespace netc::cpu
