#include <algorithm>

#include "graph/shape_rules.h"
#include "onnx/mapping.h"

namespace netc::onnx {
namespace {

// The node's weights and bias after x. A bias of zeros is left out.
Wires with_weights(Wire x, Wire weights, const Node& node, Mapping& m) {
  const Tensor* bias = m.graph.constant(node.inputs[kBiasInput]);
  if (bias != nullptr && std::ranges::count(bias->values(), 0.0F) == bias->size()) return {x, weights};
  return {x, weights, m.input(node, kBiasInput)};
}

// ONNX wants one batch axis, and at least one spatial axis.
Extents as_images(const Extents& extents, Index spatial) {
  const Index batch_axes = std::ssize(extents) - spatial - 1;
  Extents images = {product(std::span(extents).first(batch_axes))};
  images.insert(images.end(), extents.begin() + batch_axes, extents.end());
  if (spatial == 0) images.emplace_back();
  return images;
}

Wires map_filter(std::string_view name, op::Filter op, const Node& node, Mapping& m) {
  const Index spatial = std::ssize(op.strides);
  const Extents& in = m.extents(node.inputs[0]);
  const Extents& out = m.extents(node.outputs[0]);
  const Shape& weights_shape = m.graph.shape(node.inputs[kWeightsInput]);
  Shape kernel(weights_shape.begin() + 2, weights_shape.end());
  Wire weights = m.input(node, kWeightsInput);
  if (spatial == 0) {
    kernel = op.strides = op.dilations = {1};
    op.pads = {0};
    weights = unsqueeze(weights, {2});
  }
  Shape pads = op.pads;
  Shape added;
  for (const Index end : op.pads_at_end()) {
    pads.push_back(std::max<Index>(end, 0));
    added.push_back(pads.back() - end);
  }
  std::vector<Attribute> attributes = {
      {"dilations", op.dilations},
      {"group", op.groups},
      {"kernel_shape", kernel},
      op.pad_rule == op::PadRule::kStated ? Attribute{"pads", pads} : auto_pad(op.pad_rule),
      {"strides", op.strides}};
  if (std::ranges::max(added) > 0) attributes.push_back({"output_padding", added});
  const Wire y = m.named(
      call(name, with_weights(m.reshaped(node.inputs[0], as_images(in, spatial)), weights, node, m), attributes));
  return {map_epilogue(m.reshaped(y, as_images(out, spatial), out), node, m)};
}

// Gives the next hidden state and memory.
Wires lstm_step(Wire gates, Wire memory, Index size) {
  const Wires parts = split(gates, 1, Shape(4, size));
  const auto gated = [&](Index gate, Wire x) { return call("Sigmoid", {parts[gate]}) * x; };
  const Wire kept = gated(1, memory);
  const Wire next = kept + gated(0, call("Tanh", {parts[3]}));
  return {gated(2, call("Tanh", {next})), next};
}

// Gives the next hidden state. `gates` has had the product with all the weights, which suits the candidate only if the
// reset comes after it.
Wire gru_step(op::Cell cell, Wire gates, Wire hidden, Wire weights, Index size) {
  const Wires parts = split(gates, 1, Shape(gates_of(cell), size));
  const Wire reset = call("Sigmoid", {parts[1]});
  const Wire sum =
      cell == op::Cell::kGru
          ? parts[2] + reset * parts[3]
          : call("Gemm", {hidden * (reset - 1), slice(weights, 0, 2 * size, 3 * size), parts[2]}, {{"transB", 1}});
  const Wire candidate = call("Tanh", {sum});
  const Wire update = call("Sigmoid", {parts[0]});
  return candidate + update * (hidden - candidate);
}

}  // namespace

Wires map(const op::BatchMatMul& /*op*/, const Node& node, Mapping& m) {
  return {call("MatMul", {m.input(node), m.input(node, 1)})};
}

Wires map(const op::Conv& op, const Node& node, Mapping& m) { return map_filter("Conv", op, node, m); }

Wires map(const op::ConvTranspose& op, const Node& node, Mapping& m) {
  return map_filter("ConvTranspose", op, node, m);
}

Wires map(const op::MatMul& op, const Node& node, Mapping& m) {
  Extents rows = m.extents(node.outputs[0]);
  rows.back() = m.extents(node.inputs[kWeightsInput]).front();
  const Wires inputs = with_weights(m.reshaped(node.inputs[0], rows), m.input(node, kWeightsInput), node, m);
  if (op.axis == 1) return {map_epilogue(m.named(call("Gemm", inputs)), node, m)};
  const Wire y = m.named(call("MatMul", {inputs[0], inputs[1]}));
  return {map_epilogue(inputs.size() == 3 ? y + inputs[2] : y, node, m)};
}

// ONNX's own LSTM and RNN cannot start a new sequence in mid-stream, as a marker of 0 does.
Wires map(const op::Recurrent& op, const Node& node, Mapping& m) {
  const Index size = m.graph.shape(node.outputs[0])[2];
  const Index states = std::ssize(node.outputs) - 1;
  Wires first;
  for (Index i = 3; i < std::ssize(node.inputs); ++i) first.push_back(squeeze(m.input(node, i), 0));
  // Cut from one tensor, since OpenCV would let two equal states share their memory.
  if (first.empty())
    first = split(filled(m.network, 0, {m.size(node.inputs[0], 1), states * size}), 1, Shape(states, size));
  const Wire markers = unsqueeze(m.input(node, 1), {2});
  const Wires results = loop(m.size(node.inputs[0], 0), first, [&](Wire step, const Wires& state) {
    const auto now = [&](Wire sequence) { return squeeze(gather(sequence, step), 0); };
    const Wire marker = now(markers);
    const Wire hidden = state[0] * marker;
    const Wire gates = call("Gemm", {hidden, m.input(node, 2), now(m.input(node))}, {{"transB", 1}});
    Wires next = op.cell == op::Cell::kLstm   ? lstm_step(gates, state[1] * marker, size)
                 : op.cell == op::Cell::kTanh ? Wires{call("Tanh", {gates})}
                                              : Wires{gru_step(op.cell, gates, hidden, m.input(node, 2), size)};
    next.push_back(next.front());
    return next;
  });
  m.named(results.front());
  Wires outputs = {results.back()};
  for (Index i = 0; i < states; ++i) outputs.push_back(unsqueeze(results[i], {0}));
  return outputs;
}

}  // namespace netc::onnx
