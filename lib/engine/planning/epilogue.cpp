#include "planning/epilogue.h"

#include "base/memory.h"

namespace netc {
namespace {

// One value, or one for each channel.
std::vector<float> by_channel(std::span<const float> values, Index channels) {
  std::vector<float> result(channels + kAlignmentFloats, values[0]);
  std::ranges::copy(values, result.begin());
  return result;
}

}  // namespace

Epilogue split_epilogue(const Graph& graph, const Node& node, Index channel_axis, bool takes_residual) {
  const Shape& shape = graph.shape(node.outputs[0]);
  const Index channels = shape[channel_axis];
  Epilogue epilogue{.post_ops = {by_channel(graph.constant(node.inputs[kBiasInput])->values(), channels)},
                    .rest_operands = std::span(node.inputs).subspan(kFirstEpilogueInput)};
  PostOps& post_ops = epilogue.post_ops;

  // The kernel adds the residual, scales negatives, then applies the bounds, so steps must come in that order.
  const auto absorb = [&](const Step& step) {
    const bool is_linear =
        post_ops.slopes.empty() && post_ops.lower == PostOps().lower && post_ops.upper == PostOps().upper;
    const bool is_relu = step.function == Function::kRelu && step.alpha == 0;
    if (is_relu || step.function == Function::kClip) {
      const float lower = std::max(post_ops.lower, step.alpha);
      const float upper = is_relu ? post_ops.upper : std::min(post_ops.upper, step.beta);
      if (!(lower <= upper)) return false;
      post_ops.lower = lower;
      post_ops.upper = upper;
      return true;
    }
    if (!is_linear) return false;
    if (step.function == Function::kRelu) {
      post_ops.slopes = by_channel(std::span(&step.alpha, 1), channels);
      return true;
    }
    if (!step.has_operand()) return false;
    const ValueId operand = epilogue.rest_operands.front();
    const Tensor* slopes = step.function == Function::kPrelu ? graph.constant(operand) : nullptr;
    if (slopes != nullptr &&
        (slopes->size() == 1 ||
         (slopes->size() == channels && operand_strides(step, shape, slopes->shape())[channel_axis] == 1))) {
      post_ops.slopes = by_channel(slopes->values(), channels);
    } else if (takes_residual && !post_ops.residual && step.function == Function::kAdd && step.alpha == 1 &&
               graph.shape(operand) == shape) {
      post_ops.residual = true;
      epilogue.residual = operand;
    } else {
      return false;
    }
    epilogue.rest_operands = epilogue.rest_operands.subspan(1);
    return true;
  };
  const Steps& steps = *epilogue_of(node.op);
  epilogue.rest.assign(std::ranges::find_if_not(steps, absorb), steps.end());
  return epilogue;
}

}  // namespace netc
