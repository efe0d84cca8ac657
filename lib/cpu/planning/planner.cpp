#include "cpu/planning/planner.h"

#include <utility>

#include "cpu/kernels/pointwise.h"
#include "cpu/planning/emit_convolution.h"

namespace netc::cpu {

Program Planner::finish() && {
  Memory memory = place_outputs();
  return {std::move(memory), std::move(calls_)};
}

void Planner::emit(KernelPtr kernel, std::vector<Operand> inputs, const Operand& output, Index multiply_adds) {
  ProfileRow row = profile_row(kernel->traits().name, multiply_adds);
  calls_.emplace_back(KernelCall{std::move(kernel), std::move(inputs), output, std::move(row)});
}

void Planner::emit_routine(const Node& node, std::string name, const std::vector<View>& inputs,
                           std::vector<View> outputs, Routine routine) {
  ReferenceCall call = whole_call(node, std::move(name));
  call.inputs.assign(inputs.begin(), inputs.end());
  call.outputs = std::move(outputs);
  call.routine = std::move(routine);
  emit_reference(std::move(call));
}

void Planner::emit_steps(const Steps& steps, std::vector<Operand> inputs, const Operand& output) {
  std::vector<Layout> layouts(inputs.size());
  std::ranges::transform(inputs, layouts.begin(), &Operand::layout);
  emit(make_elementwise(steps, layouts, output.layout, machine()), std::move(inputs), output);
}

void Planner::emit_convolution(Convolution conv, const ConvolutionViews& views, Index multiply_adds) {
  cpu::emit_convolution(*this, std::move(conv), views, multiply_adds);
}

void Planner::emit_product(Convolution conv, std::vector<Operand> inputs, const Operand& output, Index multiply_adds) {
  emit(make_product(std::move(conv)), std::move(inputs), output, multiply_adds);
}

KernelPtr Planner::make_product(Convolution conv) const {
  constexpr Index kMostVectorRows = 2;  // More rows repay packing a copy of the weights.
  return conv.input.pixels() <= kMostVectorRows ? make_vector_product(std::move(conv))
                                                : make_direct_convolution(std::move(conv), resources_);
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
