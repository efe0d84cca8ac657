#include "cpu/planning/lowering.h"

#include "cpu/flush_denormals.h"
#include "cpu/kernels/batch_product.h"
#include "cpu/kernels/pointwise.h"
#include "cpu/kernels/spatial.h"
#include "graph/cost.h"
#include "reference/positions.h"

namespace netc::cpu {
namespace {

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

bool lower(Planner& planner, const Node& node, const op::Reshape& op) {
  const View input = planner.view(node.inputs[0]);
  const bool moves = !input.reshaped(planner.graph().shape(node.outputs[0]));
  return (moves && lower_channel_shuffle(planner, input, node.outputs[0])) || netc::lower(planner, node, op);
}

bool lower(Planner& planner, const Node& node, const op::BatchMatMul& /*op*/) {
  const Operand left = as_matrices(planner, planner.view(node.inputs[0]));
  const Operand right = as_matrices(planner, planner.view(node.inputs[1]));
  const Operand output = as_matrices(planner, planner.plain_output(node.outputs[0]));
  planner.emit(make_batch_product(left.layout, output.layout, planner.machine()), {left, right}, output,
               multiply_adds(planner.graph(), node));
  return true;
}

// Computed indices may be out of range, which only the reference can refuse.
bool lower(Planner& planner, const Node& node, const op::Gather& op) {
  const Tensor* indices = planner.graph().constant(node.inputs[1]);
  const auto is_inside = [size = planner.graph().shape(node.inputs[0])[op.axis]](float index) {
    return reference::is_position(index, size);
  };
  if (indices == nullptr || !std::ranges::all_of(indices->values(), is_inside)) return false;
  const auto as_images_of_rows = [](const View& plain, Range axes) {
    const View three = around(plain, axes);
    return as_nested(*three.reshaped({three.shape[0], three.shape[1], 1, three.shape[2]}));
  };
  const Operand from = as_images_of_rows(planner.plain(node.inputs[0]), {op.axis, op.axis + 1});
  const Operand to =
      as_images_of_rows(planner.plain_output(node.outputs[0]), {op.axis, op.axis + std::ssize(indices->shape())});
  planner.emit(
      make_gather({indices->values().begin(), indices->values().end()}, from.layout, to.layout, planner.machine()),
      {from}, to);
  return true;
}

Program lower(const Graph& graph, Resources& resources, std::span<const Algorithm> wanted) {
  const FlushDenormals flush;  // As the other threads that pack weights do.
  Planner planner(graph, resources, wanted);
  lower_nodes<op::Custom, op::NonZero, op::Positions, op::PriorBox, op::Sizes>(planner);
  return std::move(planner).finish();
}

}  // namespace netc::cpu
