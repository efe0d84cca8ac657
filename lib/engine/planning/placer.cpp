#include "planning/placer.h"

#include <array>
#include <utility>

#include "graph/cost.h"
#include "planning/phases.h"

namespace netc {

Placer::Placer(const Graph& graph, WeightCache<>& weights)
    : graph_(graph), weights_(weights), values_(graph.values.size()) {
  for (const Port& input : graph.inputs) bind(input.value, add_buffer(Buffer::Kind::kInput, graph.shape(input.value)));
}

void Placer::begin(const Node& node) { row_ = {.layers = node.layers, .shape = graph_.shape(node.outputs[0])}; }

Memory Placer::place_outputs() {
  for (const Port& port : graph_.outputs) {
    row_ = {.shape = graph_.shape(port.value)};
    View output = plain(port.value);
    if (memory_.buffers[output.buffer].kind == Buffer::Kind::kInput) {  // The caller may change or free that.
      const View input = std::exchange(output, new_plain(output.shape));
      copy(input, output);
    }
    memory_.outputs.push_back(std::move(output));
  }
  return std::move(memory_);
}

View Placer::view(ValueId value) {
  std::optional<View>& known = values_[value].view;
  if (!known) known = add_buffer(Buffer::Kind::kConstant, graph_.shape(value), *graph_.constant(value));
  return *known;
}

View Placer::plain(ValueId value) {
  std::optional<View>& kept = values_[value].plain;
  if (!kept) kept = plain(view(value));
  return *kept;
}

View Placer::channels_last(ValueId value) {
  std::optional<View>& kept = values_[value].channels_last;
  if (!kept) kept = channels_last(view(value));
  return *kept;
}

View Placer::plain(const View& view) {
  if (view.is_plain()) return view;
  View result = new_plain(view.shape);
  copy(view, result);
  return result;
}

View Placer::channels_last(const View& view) {
  if (view.is_channels_last()) return view;
  View result = new_channels_last(view.shape);
  copy(view, result);
  return result;
}

View Placer::plain_output(ValueId value) {
  const std::optional<View>& wanted = home(value);
  bind(value, wanted && wanted->is_plain() ? *wanted : new_plain(graph_.shape(value)));
  return view(value);
}

View Placer::channels_last_output(ValueId value) {
  const std::optional<View>& wanted = home(value);
  bind(value, wanted && wanted->is_channels_last() ? *wanted : new_channels_last(graph_.shape(value)));
  return view(value);
}

View Placer::add_buffer(Buffer::Kind kind, const Shape& shape, Tensor constant) {
  memory_.buffers.push_back({kind, element_count(shape), std::move(constant)});
  return {std::ssize(memory_.buffers) - 1, 0, shape, dense_strides(shape)};
}

View Placer::new_plain(const Shape& shape) { return add_buffer(Buffer::Kind::kArena, shape); }

View Placer::add_constant(Tensor tensor) {
  const Shape shape = tensor.shape();
  return add_buffer(Buffer::Kind::kConstant, shape, std::move(tensor));
}

View Placer::new_channels_last(const Shape& shape) {
  const Index channels = shape[1];
  return new_plain({shape[0], shape[2], shape[3], pixel_stride(channels)})
      .sliced(3, 0, channels)
      .transposed({0, 3, 1, 2});
}

void Placer::copy(const View& from, const View& to) {
  if (from.same_place(to) || element_count(to.shape) == 0) return;
  std::array views{to, from};
  merge_axes(views);
  const Index rank = views[0].rank();
  if (rank > 4) {  // More than a kernel takes: one copy for each position of the shortest axis.
    const Index axis = std::ranges::min_element(views[0].shape) - views[0].shape.begin();
    for (Index i = 0; i < views[0].shape[axis]; ++i) copy(views[1].sliced(axis, i, 1), views[0].sliced(axis, i, 1));
    return;
  }
  // The source's innermost axis joins the destination's in the plane that is transposed.
  const auto distance = [](Index stride) { return stride == 0 ? kMaxElements : std::abs(stride); };
  const auto& strides = views[1].strides;
  const Index innermost =
      std::ranges::min_element(strides.rbegin(), strides.rend(), {}, distance).base() - strides.begin() - 1;
  for (View& view : views) {
    if (innermost >= rank - 2) break;
    std::swap(view.shape[innermost], view.shape[rank - 2]);
    std::swap(view.strides[innermost], view.strides[rank - 2]);
  }
  emit_copy(as_nested(views[1]), as_nested(views[0]));
}

void Placer::emit_transposed(const Convolution& conv, const ConvolutionViews& views, Index multiply_adds) {
  const View& sums = views.output;
  const Index rows = std::min(conv.y.stride, sums.shape[2]);
  const Index columns = std::min(conv.x.stride, sums.shape[3]);
  for (Index i = 0; i < rows * columns; ++i) {
    const StridePhase down = phase_of(conv.y, sums.shape[2], i / columns);
    const StridePhase across = phase_of(conv.x, sums.shape[3], i % columns);
    const View place =
        sums.sliced(2, i / columns, down.outputs, conv.y.stride).sliced(3, i % columns, across.outputs, conv.x.stride);
    const View result = place.is_channels_last() ? place : new_channels_last(place.shape);
    emit_convolution(phase_convolution(conv, down, across, weights_), {views.x, result, views.residual},
                     multiply_adds / (rows * columns));
    copy(result, place);
  }
}

HostCall Placer::whole_call(const Node& node, std::string kernel) const {
  return {.op = node.op,
          .location = graph_.locate(node),
          .shapes = graph_.shapes(node.inputs),
          .row = profile_row(std::move(kernel), multiply_adds(graph_, node))};
}

void Placer::run_on_reference(const Node& node) {
  const auto* custom = std::get_if<op::Custom>(&node.op);
  HostCall call = whole_call(node, custom != nullptr ? "custom" : "reference");
  if (custom != nullptr) call.routine = custom_routine(*custom, graph_.shapes(node.outputs));
  for (Index i = 0; i < std::ssize(node.inputs); ++i) {
    call.inputs.push_back(reads_shape_only(node.op, i) ? std::nullopt : std::optional(plain(node.inputs[i])));
  }
  for (const ValueId output : node.outputs) call.outputs.push_back(plain_output(output));
  emit_host_call(std::move(call));
}

}  // namespace netc
