#include <algorithm>
#include <map>

#include "graph/uses.h"
#include "passes/affine.h"
#include "passes/rewrites.h"

namespace netc::passes {
namespace {

bool can_fold_into(const Graph& graph, const Node& node) {
  const Steps* epilogue = epilogue_of(node.op);
  return epilogue != nullptr && epilogue->empty() && graph.constant(node.inputs[kWeightsInput]) != nullptr &&
         graph.constant(node.inputs[kBiasInput]) != nullptr;
}

// The output's channel axis is followed by as many axes as a kernel has, and a matrix has none.
Affine identity_on_channels(const Graph& graph, const Node& node) {
  const Index kernel_axes = std::ssize(graph.shape(node.inputs[kWeightsInput])) - 2;
  const Index channels = graph.shape(node.inputs[kBiasInput])[0];
  return {.axis = std::ssize(graph.shape(node.outputs[0])) - kernel_axes - 1,
          .scales = std::vector<double>(channels, 1),
          .shifts = std::vector<double>(channels, 0)};
}

// The output channel that a row of the weights starts at. Except in a Conv, each column is the next channel.
Index first_channel(const Operator& op, const Shape& weights, Index row) {
  if (const auto* transposed = std::get_if<op::ConvTranspose>(&op)) {
    return row / (weights[0] / transposed->groups) * weights[1];
  }
  return std::holds_alternative<op::Conv>(op) ? row : 0;
}

Tensor scaled_weights(const Operator& op, const Tensor& weights, const Affine& affine) {
  const Shape& shape = weights.shape();
  if (!affine.has_values || !weights.has_values()) return Tensor::shape_only(shape);
  const Index channels_in_row = std::holds_alternative<op::Conv>(op) ? 1 : shape[1];
  const Index run = weights.size() / shape[0] / channels_in_row;
  Tensor scaled = Tensor::uninitialized(shape);
  const float* from = weights.data();
  float* to = scaled.writable().data();
  for (Index row = 0; row < shape[0]; ++row) {
    for (const double scale : std::span(affine.scales).subspan(first_channel(op, shape, row), channels_in_row)) {
      for (Index i = 0; i < run; ++i) *to++ = static_cast<float>(*from++ * scale);
    }
  }
  return scaled;
}

Tensor shifted_bias(const Tensor& bias, const Affine& affine) {
  if (!affine.has_values || !bias.has_values()) return Tensor::shape_only(bias.shape());
  Tensor shifted = Tensor::uninitialized(bias.shape());
  const std::span<float> values = shifted.writable();
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = static_cast<float>(bias.data()[i] * affine.scales[i] + affine.shifts[i]);
  }
  return shifted;
}

}  // namespace

Index fold_into_weights(Graph& graph) {
  // A node first gathers all that follows it, under a bias of its own, so that its weights are rounded and copied once.
  std::map<ValueId, Affine> by_bias;
  const Index folded = absorb_links(graph, [&](Node& writer, const Link& link) {
    if (!can_fold_into(graph, writer)) return false;
    ValueId& bias = writer.inputs[kBiasInput];
    if (by_bias.contains(bias)) return by_bias[bias].append(graph, link);
    Affine affine = identity_on_channels(graph, writer);
    if (!affine.append(graph, link)) return false;
    bias = graph.add_constant(*graph.constant(bias));
    by_bias[bias] = std::move(affine);
    return true;
  });

  const std::vector<Uses> uses = find_uses(graph);
  for (Node& node : graph.nodes) {
    if (!can_fold_into(graph, node) || !by_bias.contains(node.inputs[kBiasInput])) continue;
    const ValueId bias = node.inputs[kBiasInput];
    const Affine& affine = by_bias[bias];
    graph.values[bias].constant = shifted_bias(*graph.constant(bias), affine);
    if (affine.has_values && std::ranges::all_of(affine.scales, [](double scale) { return scale == 1; })) continue;
    const ValueId weights = node.inputs[kWeightsInput];
    node.inputs[kWeightsInput] = graph.add_constant(scaled_weights(node.op, *graph.constant(weights), affine));
    if (uses[weights].sole_reader() != kNoNode) graph.values[weights].constant.reset();  // Keeps the peak low.
  }
  return folded;
}

}  // namespace netc::passes
