#include "graph/shape_rules.h"
#include "planning/lowering.h"

// Operators that only move values. Most become another view of the same memory.
namespace netc {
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

// Memory for a copy: with its channels last if the original has them so.
View output_like(Placer& placer, ValueId output, const View& original) {
  const bool as_pixels = original.rank() == 4 && original.shape[1] > 1 && original.strides[1] == 1;
  return as_pixels ? placer.channels_last_output(output) : placer.plain_output(output);
}

}  // namespace

void assign_homes(Placer& placer) {
  const Graph& graph = placer.graph();
  const auto offer = [&](ValueId value, const std::optional<View>& home) {
    if (home && !placer.home(value)) placer.set_home(value, *home);
  };
  std::vector<bool> is_result(graph.values.size());
  for (const Port& port : graph.outputs) is_result[port.value] = true;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    const ValueId output = node->outputs[0];
    const Shape& shape = graph.shape(output);
    if (element_count(shape) == 0) continue;
    const auto* transpose = std::get_if<op::Transpose>(&node->op);
    if (transpose != nullptr && transpose->order == Shape{0, 2, 3, 1} && is_result[output] && !placer.home(output))
      placer.set_home(output, placer.new_plain(shape));  // A result with its channels last needs no copy.
    const auto* concat = std::get_if<op::Concat>(&node->op);
    if (concat != nullptr && !placer.home(output)) {
      // Parts of few channels lie in planes, and are better transposed together.
      const auto is_wide = [&](ValueId part) { return graph.shape(part)[1] > kMostPlanarChannels; };
      const bool of_channels = shape.size() == 4 && concat->axis == 1 && std::ranges::any_of(node->inputs, is_wide);
      placer.set_home(output, of_channels ? placer.new_channels_last(shape) : placer.new_plain(shape));
    }
    const std::optional<View> home = placer.home(output);
    if (!home) continue;
    if (concat != nullptr) for_each_part(graph, node->inputs, *home, concat->axis, offer);
    if (std::holds_alternative<op::Reshape>(node->op))
      offer(node->inputs[0], home->reshaped(graph.shape(node->inputs[0])));
    if (transpose != nullptr) offer(node->inputs[0], home->transposed(inverse_of(transpose->order)));
  }
}

bool lower(Placer& placer, const Node& node, const op::Concat& op) {
  const std::optional<View>& whole = placer.home(node.outputs[0]);
  if (!whole) return false;
  for_each_part(placer.graph(), node.inputs, *whole, op.axis,
                [&](ValueId part, const View& place) { placer.copy(placer.view(part), place); });
  placer.bind(node.outputs[0], *whole);
  return true;
}

bool lower(Placer& placer, const Node& node, const op::Split& op) {
  for_each_part(placer.graph(), node.outputs, placer.view(node.inputs[0]), op.axis,
                [&](ValueId part, const View& place) { placer.bind(part, place); });
  return true;
}

bool lower(Placer& placer, const Node& node, const op::Crop& op) {
  View view = placer.view(node.inputs[0]);
  for (Index axis = op.axis; axis < view.rank(); ++axis) {
    view = view.sliced(axis, op.before[axis - op.axis], placer.graph().shape(node.outputs[0])[axis]);
  }
  placer.bind(node.outputs[0], view);
  return true;
}

bool lower(Placer& placer, const Node& node, const op::Slice& op) {
  const std::vector<Shape> shapes = placer.graph().shapes(node.inputs);
  const View part = placer.view(node.inputs[0]).sliced(op.axis, op.first.size(shapes), op.count.size(shapes), op.step);
  op.step > 0 ? placer.bind(node.outputs[0], part) : placer.copy(part, output_like(placer, node.outputs[0], part));
  return true;
}

bool lower(Placer& placer, const Node& node, const op::Expand& /*op*/) {
  const View x = placer.view(node.inputs[0]);
  const Shape& shape = placer.graph().shape(node.outputs[0]);
  placer.copy(repeated(x, 0, shape), output_like(placer, node.outputs[0], x));
  return true;
}

bool lower(Placer& placer, const Node& node, const op::Pad& pad) {
  const op::Pad op = resolve_pads(pad, placer.graph().shapes(node.inputs));
  const View x = placer.view(node.inputs[0]);
  const ValueId output = node.outputs[0];
  const bool as_pixels = x.rank() == 4 && (x.shape[1] > kMostPlanarChannels || x.is_channels_last());
  const View whole = as_pixels ? placer.channels_last_output(output) : placer.plain_output(output);
  // The part that has its values once the axes before `first` are padded.
  const auto inner_from = [&](Index first) {
    View part = whole;
    for (Index axis = first; axis < x.rank(); ++axis)
      part = part.sliced(axis, op.before[axis - op.axis], x.shape[axis]);
    return part;
  };
  placer.copy(x, inner_from(op.axis));
  const bool is_constant = op.mode == op::Padding::kConstant;
  const BufferId constant = is_constant ? placer.add_constant(Tensor::filled({}, op.value)).buffer : 0;
  const Index step = op.mode == op::Padding::kReflect ? -1 : 0;
  for (Index axis = op.axis; axis < x.rank(); ++axis) {
    const View part = inner_from(axis + 1);
    const auto fill = [&](Index first, Index count, Index source) {
      const View border = part.sliced(axis, first, count);
      placer.copy(
          is_constant ? View{constant, 0, border.shape, Shape(x.rank())} : part.sliced(axis, source, count, step),
          border);
    };
    const Index before = op.before[axis - op.axis];
    const Index end = before + x.shape[axis];
    fill(0, before, before - step * before);
    fill(end, whole.shape[axis] - end, end - 1 + step);
  }
  return true;
}

bool lower(Placer& placer, const Node& node, const op::Transpose& op) {
  placer.bind(node.outputs[0], placer.view(node.inputs[0]).transposed(op.order));
  return true;
}

bool lower(Placer& placer, const Node& node, const op::Reshape& /*op*/) {
  const View input = placer.view(node.inputs[0]);
  const ValueId output = node.outputs[0];
  const Shape& shape = placer.graph().shape(output);
  if (const std::optional<View> same_memory = input.reshaped(shape)) {
    placer.bind(output, *same_memory);
    return true;
  }
  // Images are most likely wanted with their channels last.
  std::optional<View> destination;
  if (shape.size() == 4) destination = placer.channels_last_output(output).reshaped(input.shape);
  if (!destination) destination = placer.plain_output(output).reshaped(input.shape);
  if (destination) placer.copy(input, *destination);
  return destination.has_value();
}

}  // namespace netc
