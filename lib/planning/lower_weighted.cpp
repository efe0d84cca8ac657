#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "graph/cost.h"
#include "planning/epilogue.h"
#include "planning/lowering.h"

// The operators with weights, all of which become convolutions.
namespace netc {
namespace {

bool has_constant_weights(const Graph& graph, const Node& node) {
  return graph.constant(node.inputs[kWeightsInput]) != nullptr && graph.constant(node.inputs[kBiasInput]) != nullptr;
}

bool is_on_images(const Graph& graph, const Node& node, const op::Filter& op) {
  return op.strides.size() == 2 && graph.shape(node.inputs[0]).size() == 4 && has_constant_weights(graph, node);
}

Convolution describe(const Placer& placer, const Node& node, const Epilogue& epilogue) {
  return {.weights = *placer.graph().constant(node.inputs[kWeightsInput]),
          .finish = epilogue.finish,
          .expects_zeros = placer.expects_zeros(node.inputs[0])};
}

// Where the kernel writes: the node's output, unless steps are to follow.
View image_sums(Placer& placer, const Node& node, const Epilogue& epilogue) {
  const ValueId output = node.outputs[0];
  return epilogue.rest.empty() ? placer.channels_last_output(output)
                               : placer.new_channels_last(placer.graph().shape(output));
}

bool lower_rest(Placer& placer, const Node& node, const Epilogue& epilogue, const View& sums) {
  if (!epilogue.rest.empty()) lower_steps(placer, epilogue.rest, sums, epilogue.rest_operands, node.outputs[0]);
  return true;
}

// The outputs first, first + stride, ... of a transposed convolution are an ordinary one's, with some of the taps.
struct Phase {
  Reach reach;
  Index outputs = 0;
  std::vector<Index> taps;  // For each of the ordinary convolution's, the transposed one's, or -1.
};

Phase phase_of(const op::ConvTranspose& op, int axis, Index kernel, Index size, Index first) {
  const Index stride = op.strides[axis];
  const Index dilation = op.dilations[axis];
  Phase phase{.reach = {.dilation = dilation / std::gcd(stride, dilation)}, .outputs = ceil_div(size - first, stride)};
  for (Index tap = kernel - 1; tap >= 0; --tap) {
    const Index distance = first + op.pads[axis] - tap * dilation;
    if (distance % stride != 0) continue;
    if (phase.taps.empty()) phase.reach.pad = -distance / stride;
    phase.taps.push_back(tap);
  }
  if (phase.taps.empty()) phase.taps.push_back(-1);
  phase.reach.taps = std::ssize(phase.taps);
  return phase;
}

Tensor phase_weights(const Tensor& weights, Index groups, const Phase& y, const Phase& x) {
  const Shape& shape = weights.shape();
  const Index inputs = shape[0] / groups;
  Tensor result = Tensor::uninitialized({groups * shape[1], inputs, y.reach.taps, x.reach.taps});
  float* next = result.writable().data();
  for (Index output = 0; output < groups * shape[1]; ++output) {
    for (Index input = 0; input < inputs; ++input) {
      const float* filter =
          weights.data() + ((output / shape[1] * inputs + input) * shape[1] + output % shape[1]) * shape[2] * shape[3];
      for (const Index row : y.taps) {
        for (const Index column : x.taps) *next++ = row < 0 || column < 0 ? 0 : filter[row * shape[3] + column];
      }
    }
  }
  return result;
}

}  // namespace

bool lower(Placer& placer, const Node& node, const op::Conv& op) {
  const Graph& graph = placer.graph();
  if (!is_on_images(graph, node, op)) return false;
  const Shape& weights = graph.shape(node.inputs[kWeightsInput]);
  const Epilogue epilogue =
      split_epilogue(graph, node, 1, !is_depthwise(op.groups, weights[1] * op.groups, weights[0]));
  Convolution conv = describe(placer, node, epilogue);
  conv.y = {weights[2], op.strides[0], op.pads[0], op.dilations[0]};
  conv.x = {weights[3], op.strides[1], op.pads[1], op.dilations[1]};
  conv.groups = op.groups;
  ConvolutionViews views{placer.view(node.inputs[0]), image_sums(placer, node, epilogue)};
  if (epilogue.residual) views.residual = placer.channels_last(*epilogue.residual);
  placer.emit_convolution(std::move(conv), views, multiply_adds(graph, node));
  return lower_rest(placer, node, epilogue, views.output);
}

bool lower(Placer& placer, const Node& node, const op::ConvTranspose& op) {
  constexpr Index kMostPhases = 4096;
  const Graph& graph = placer.graph();
  if (!is_on_images(graph, node, op) || op.strides[0] * op.strides[1] > kMostPhases) return false;
  const Epilogue epilogue = split_epilogue(graph, node, 1, false);
  const Tensor& weights = *graph.constant(node.inputs[kWeightsInput]);
  const View x = placer.channels_last(node.inputs[0]);
  const View sums = image_sums(placer, node, epilogue);
  const Index rows = std::min(op.strides[0], sums.shape[2]);
  const Index columns = std::min(op.strides[1], sums.shape[3]);
  for (Index i = 0; i < rows * columns; ++i) {
    const Phase down = phase_of(op, 0, weights.shape()[2], sums.shape[2], i / columns);
    const Phase across = phase_of(op, 1, weights.shape()[3], sums.shape[3], i % columns);
    Convolution conv = describe(placer, node, epilogue);
    conv.y = down.reach;
    conv.x = across.reach;
    conv.groups = op.groups;
    const std::string form =
        fmt::format("phase {} {} x {}", op.groups, fmt::join(down.taps, ","), fmt::join(across.taps, ","));
    conv.weights = placer.weights().get(weights, form, [&] { return phase_weights(weights, op.groups, down, across); });
    const View place =
        sums.sliced(2, i / columns, down.outputs, op.strides[0]).sliced(3, i % columns, across.outputs, op.strides[1]);
    const View result = place.is_channels_last() ? place : placer.new_channels_last(place.shape);
    placer.emit_convolution(std::move(conv), {x, result}, multiply_adds(graph, node) / (rows * columns));
    placer.copy(result, place);
  }
  return lower_rest(placer, node, epilogue, sums);
}

bool lower(Placer& placer, const Node& node, const op::MatMul& op) {
  const Graph& graph = placer.graph();
  if (!has_constant_weights(graph, node)) return false;
  const Epilogue epilogue = split_epilogue(graph, node, op.axis, true);
  const Shape& shape = graph.shape(node.outputs[0]);
  const Index rows = element_count(shape, 0, op.axis);
  const auto as_rows = [&](const View& plain) {
    const Index size = element_count(plain.shape) / rows;
    return as_nested({plain.buffer, plain.offset, {rows, 1, size}, {size, size, 1}});
  };
  std::vector<Operand> inputs{as_rows(placer.plain(node.inputs[0]))};
  if (epilogue.residual) inputs.push_back(as_rows(placer.plain(*epilogue.residual)));
  const View sums = epilogue.rest.empty() ? placer.plain_output(node.outputs[0]) : placer.new_plain(shape);
  Convolution conv = describe(placer, node, epilogue);
  conv.input = inputs[0].layout;
  conv.output = as_rows(sums).layout;
  placer.emit_product(std::move(conv), std::move(inputs), as_rows(sums), multiply_adds(graph, node));
  return lower_rest(placer, node, epilogue, sums);
}

}  // namespace netc
