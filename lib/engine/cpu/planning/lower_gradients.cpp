#include "cpu/kernels/filter_gradient.h"
#include "cpu/kernels/pointwise.h"
#include "cpu/kernels/reductions.h"
#include "cpu/kernels/spatial.h"
#include "cpu/planning/convolution_input.h"
#include "cpu/planning/lowering.h"

// The operators that only gradients need.
namespace netc::cpu {
namespace {

// Gives the kernel, and sets its inputs.
GradientKernelPtr choose_gradient_kernel(Planner& planner, FilterGradient job, std::vector<Operand>& inputs) {
  const Machine& machine = planner.machine();
  const Operand narrow = as_images(job.narrow);
  const bool depthwise = is_depthwise(job.groups, job.wide.shape[1], job.narrow.shape[1]);
  const std::optional<int> span = choose_gradient_span(job, machine);
  if (depthwise || span || job.is_pointwise()) {
    job.wide = planner.channels_last(job.wide);
    inputs = {as_images(job.wide), narrow};
    if (depthwise) return make_depthwise_gradient(job, machine);
    if (span) return make_winograd_gradient(job, *span, machine);
  } else {
    Convolution conv{as_images(job.wide).layout, narrow.layout, job.y, job.x};
    inputs = {padded_input(planner, conv, job.wide), narrow};
  }
  const bool swapped = swaps_sides(job);
  if (swapped) std::swap(inputs[0], inputs[1]);
  return make_direct_gradient(job, inputs[0].layout, swapped, machine);
}

View emit_filter_gradient(Planner& planner, const FilterGradient& job) {
  std::vector<Operand> inputs;
  GradientKernelPtr kernel = choose_gradient_kernel(planner, job, inputs);
  const Index slices = kernel->slices();
  const Index floats = element_count(job.shape());
  View sums = planner.new_plain({slices, 1, floats});
  planner.emit(std::move(kernel), std::move(inputs), as_nested(sums), job.multiply_adds());
  if (slices == 1) return sums;
  const Operand terms = as_nested(sums.transposed({0, 2}));
  View total = planner.new_plain({floats});
  planner.emit(make_width_reduction(op::Reduction::kSum, terms.layout, planner.machine()), {terms}, as_nested(total));
  return total;
}

std::vector<Operand> inputs_as_images(Planner& planner, const Node& node) {
  return map_each(node.inputs, [&](const ValueId input) { return as_images(planner.channels_last(input)); });
}

}  // namespace

bool lower(Planner& planner, const Node& node, const op::FilterGradient& op) {
  return lower_filter_gradient(planner, node, op,
                               [&](const FilterGradient& job) { return emit_filter_gradient(planner, job); });
}

bool lower(Planner& planner, const Node& node, const op::PoolGradient& op) {
  const std::vector<Operand> inputs = inputs_as_images(planner, node);
  const Operand output = as_images(planner.channels_last_output(node.outputs[0]));
  planner.emit(make_pool_gradient(inputs.size() > 1 ? op::Pooling::kMax : op::Pooling::kAverage,
                                  {op.kernel[0], op.strides[0], op.pads[0]}, {op.kernel[1], op.strides[1], op.pads[1]},
                                  inputs[0].layout, output.layout, planner.machine()),
               inputs, output);
  return true;
}

bool lower(Planner& planner, const Node& node, const op::LrnGradient& op) {
  if (!(op.k > 0 && op.alpha >= 0)) return false;  // As for an Lrn.
  const std::vector<Operand> inputs = inputs_as_images(planner, node);
  const Operand output = as_images(planner.channels_last_output(node.outputs[0]));
  const simd::ResponseNorm norm{op.size, op.alpha / static_cast<float>(op.size), op.beta, op.k};
  planner.emit(make_lrn_gradient(norm, inputs[0].layout, output.layout, planner.machine()), inputs, output);
  return true;
}

}  // namespace netc::cpu
