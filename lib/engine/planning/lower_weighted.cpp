#include "graph/cost.h"
#include "graph/shape_rules.h"
#include "planning/epilogue.h"
#include "planning/lowering.h"
#include "planning/phases.h"
#include "planning/volumes.h"

// The operators with weights, all of which become convolutions.
namespace netc {
namespace {

constexpr Index kFewestDenseOutputs = 16;  // A group of fewer leaves lanes idle.

bool has_constant_weights(const Graph& graph, const Node& node) {
  return graph.constant(node.inputs[kWeightsInput]) != nullptr && graph.constant(node.inputs[kBiasInput]) != nullptr;
}

Convolution describe(const Placer& placer, const Node& node, const Epilogue& epilogue) {
  return {.weights = TensorStorage::for_packing(*placer.graph().constant(node.inputs[kWeightsInput])),
          .post_ops = epilogue.post_ops,
          .expects_zeros = placer.expects_zeros(node.inputs[0])};
}

bool lower_rest(Placer& placer, const Node& node, const Epilogue& epilogue, const View& sums) {
  if (!epilogue.rest.empty()) lower_steps(placer, epilogue.rest, sums, epilogue.rest_operands, node.outputs[0]);
  return true;
}

bool lower_filter(Placer& placer, const Node& node, const op::Filter& op, bool transposed) {
  const Graph& graph = placer.graph();
  const Index axes = std::ssize(op.strides);
  if (!has_constant_weights(graph, node) || axes > 3) return false;
  const Shape& weights = graph.shape(node.inputs[kWeightsInput]);
  const Shape pads = resolve_pads(op, graph.shape(node.inputs[0]), weights).pads;
  const auto reach = [&](Index from_end) {
    const Index axis = axes - from_end;
    return axis < 0 ? WindowAxis{} : WindowAxis{weights[2 + axis], op.strides[axis], pads[axis], op.dilations[axis]};
  };
  if (transposed && (reach(1).stride * reach(2).stride > kMostPhases ||
                     reach(1).stride * reach(2).stride * reach(3).stride > kMostPhases)) {
    return false;
  }
  const ValueId output = node.outputs[0];
  const Shape& shape = graph.shape(output);
  const Index channel_axis = std::ssize(shape) - axes - 1;
  const bool is_one_phase = !transposed || (op.strides == Shape{1, 1} && channel_axis == 1);
  // Several outputs from each single input are a depthwise convolution of its copies.
  const bool multiplies = !transposed && axes == 2 && channel_axis == 1 && op.groups > 1 && weights[1] == 1 &&
                          weights[0] > op.groups && weights[0] < kFewestDenseOutputs * op.groups;
  const std::optional<View> copies =
      multiplies ? placer.with_repeated_channels(node.inputs[0], weights[0] / op.groups) : std::nullopt;
  const bool takes_residual = is_one_phase && !copies && shape[channel_axis] > kMostPlanarChannels &&
                              !is_depthwise(op.groups, weights[1] * op.groups, weights[0]);
  const Epilogue epilogue = split_epilogue(graph, node, channel_axis, takes_residual);
  Convolution conv = describe(placer, node, epilogue);
  conv.y = reach(2);
  conv.x = reach(1);
  conv.groups = copies ? weights[0] : op.groups;
  const Index work = multiply_adds(graph, node);

  if (axes != 2 || channel_axis != 1) {
    const Volume volume{channel_axis, reach(3), transposed, shape};
    const View sums = emit_on_volumes(placer, std::move(conv), volume, node.inputs[0], epilogue.residual, work);
    if (epilogue.rest.empty()) placer.bind(output, sums);
    return lower_rest(placer, node, epilogue, sums);
  }
  // The kernel writes the node's output, unless steps are to follow.
  ConvolutionViews views{
      transposed ? placer.channels_last(node.inputs[0]) : copies.value_or(placer.view(node.inputs[0])),
      epilogue.rest.empty() ? placer.channels_last_output(output) : placer.new_channels_last(shape)};
  if (epilogue.residual) views.residual = placer.channels_last(*epilogue.residual);
  if (transposed) {
    placer.emit_transposed(conv, views, work);
    return lower_rest(placer, node, epilogue, views.output);
  }
  views.may_move = !epilogue.rest.empty() || !placer.home(output);
  const View sums = placer.emit_convolution(std::move(conv), views, work);
  if (epilogue.rest.empty()) placer.bind(output, sums);
  return lower_rest(placer, node, epilogue, sums);
}

}  // namespace

bool lower(Placer& placer, const Node& node, const op::Conv& op) { return lower_filter(placer, node, op, false); }

bool lower(Placer& placer, const Node& node, const op::ConvTranspose& op) {
  return lower_filter(placer, node, op, true);
}

Operand as_matrices(Placer& placer, const View& stack) {
  if (stack.rank() <= 4) return as_nested(stack);
  return as_nested(around(placer.plain(stack), {stack.rank() - 2, stack.rank() - 1}));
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
