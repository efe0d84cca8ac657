#include "cpu/planning/planner.h"

#include <utility>

#include "base/compact_values.h"
#include "cpu/kernels/pointwise.h"
#include "cpu/planning/emit_convolution.h"
#include "graph/cost.h"

namespace netc::cpu {

namespace {

constexpr Index kMostVectorRows = 2;  // More rows repay packing a copy of the weights.

// A column of pixels as one row of an image, in which neighbours share their weights.
View as_one_row(const Operand& column) {
  const Layout& layout = column.layout;
  const Index all = layout.height * layout.row_stride;
  return {column.buffer, column.offset, {1, layout.channels, 1, layout.height}, {all, 1, all, layout.row_stride}};
}

// A small net's weights are still in the last cache when the next run wants them, even in Winograd's larger form.
double weight_bytes_per_cycle(const Graph& graph, const Machine& machine) {
  constexpr Index kMostCachedBytes = 2 << 20;
  if (constant_bytes(graph) <= kMostCachedBytes) return Machine::kL3BytesPerCycle;
  // In int16, as few as two cores can ask for more than the memory gives.
  return Machine::kMemoryBytesPerCycle / (machine.is_fast ? 1.4 : 1);
}

// A large batch may be quicker with the zeros put back.
bool runs_sparse(const Convolution& product, const Machine& machine) {
  if (!is_sparse(product.weights)) return false;
  if (product.input.pixels() <= kMostVectorRows) return true;
  const Estimate dense = estimate_skipping(product, machine).value_or(estimate_dense(product, machine));
  return estimate_pruned(product, machine) <
         overlapped(dense.cycles, static_cast<double>(dense.weight_bytes) / Machine::kMemoryBytesPerCycle);
}

}  // namespace

Planner::Planner(const Graph& graph, Resources& resources, std::span<const Algorithm> wanted)
    : Placer(graph, resources.weights),
      resources_(resources),
      wanted_(wanted),
      weight_bytes_per_cycle_(weight_bytes_per_cycle(graph, resources.machine)) {}

Program Planner::finish() && {
  Memory memory = place_outputs();
  return {std::move(memory), std::move(calls_), std::move(choices_)};
}

View Planner::new_planar_rows(const Shape& shape) {
  return new_plain({shape[0], shape[2], shape[1], staggered(shape[3])}).sliced(3, 0, shape[3]).transposed({0, 2, 1, 3});
}

void Planner::emit(KernelPtr kernel, std::vector<Operand> inputs, const Operand& output, Index multiply_adds) {
  ProfileRow row = profile_row(kernel->traits().name, multiply_adds);
  calls_.emplace_back(KernelCall{std::move(kernel), std::move(inputs), output, std::move(row)});
}

std::pair<std::vector<View>, std::vector<View>> Planner::plain_operands(const Node& node) {
  return {map_each(node.inputs, [&](ValueId input) { return plain(input); }),
          map_each(node.outputs, [&](ValueId output) { return plain_output(output); })};
}

void Planner::emit_routine(const Node& node, std::string name, const std::vector<View>& inputs,
                           std::vector<View> outputs, Routine routine) {
  HostCall call = whole_call(node, std::move(name));
  call.inputs.assign(inputs.begin(), inputs.end());
  call.outputs = std::move(outputs);
  call.routine = std::move(routine);
  emit_host_call(std::move(call));
}

void Planner::emit_steps(const Steps& steps, std::vector<Operand> inputs, const Operand& output) {
  std::vector<Layout> layouts(inputs.size() + 1, output.layout);
  std::ranges::transform(inputs, layouts.begin(), &Operand::layout);
  emit(make_elementwise(steps, layouts, machine()), std::move(inputs), output);
}

View Planner::emit_convolution(Convolution conv, const ConvolutionViews& views, Index multiply_adds) {
  conv.input = as_images(views.x).layout;
  conv.output = as_images(views.output).layout;
  if (is_depthwise(conv.groups, conv.input.channels, conv.output.channels)) {
    const Operand input = as_images(channels_last(views.x));
    conv.input = input.layout;
    emit(make_depthwise_convolution(conv, resources_), {input}, as_images(views.output), multiply_adds);
    return views.output;
  }
  ConvolutionViews placed = views;
  const bool is_interleaved = conv.input.width > 1 && conv.input.pixel_stride > 1;
  if (is_interleaved && conv.taps() > 1 && conv.groups == 1 && conv.input.channels <= kMostPlanarChannels) {
    placed.x = new_planar_rows(views.x.shape);  // The kernels for a first layer read planes.
    copy(views.x, placed.x);
    conv.input = as_images(placed.x).layout;
  }
  Choice choice{rank_algorithms(conv, machine(), weight_bytes_per_cycle_), {std::ssize(calls_)}};
  const std::size_t number = choices_.size();
  const bool is_wanted = number < wanted_.size() && std::ranges::count(choice.algorithms, wanted_[number]) > 0;
  View output = cpu::emit_convolution(*this, std::move(conv), is_wanted ? wanted_[number] : choice.algorithms[0],
                                      placed, multiply_adds);
  choice.calls.end = std::ssize(calls_);
  choices_.push_back(std::move(choice));
  return output;
}

void Planner::emit_product(Convolution conv, std::vector<Operand> inputs, const Operand& output, Index multiply_adds) {
  if (runs_sparse(conv, machine()))
    return emit(make_pruned_product(std::move(conv), resources_), std::move(inputs), output, multiply_adds);
  if (conv.input.pixels() <= kMostVectorRows)
    return emit(make_vector_product(conv, resources_), std::move(inputs), output, multiply_adds);
  ConvolutionViews views{as_one_row(inputs[0]), as_one_row(output)};
  if (conv.post_ops.residual) views.residual = as_one_row(inputs[1]);
  emit_convolution(std::move(conv), views, multiply_adds);
}

KernelPtr Planner::make_product(const Convolution& conv) const {
  if (conv.input.pixels() <= kMostVectorRows) return make_vector_product(conv, resources_);
  return make_dense_convolution(conv, resources_);
}

void Planner::emit_copy(const Operand& input, const Operand& output) {
  emit(make_copy(input.layout, output.layout, machine()), {input}, output);
}

Index Planner::pixel_stride(Index channels) const {
  // A vector that straddles two cache lines costs double, which is worth some unused memory.
  Index stride = 2 * channels > machine().lanes ? machine().whole_vectors(channels) : channels;
  // Pixels that lie a multiple of many lines apart compete for few cache sets.
  if (stride % (8 * kAlignmentFloats) == 0) stride += kAlignmentFloats;
  return stride;
}

}  // namespace netc::cpu
