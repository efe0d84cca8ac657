#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "graph/uses.h"
#include "passes/save_work.h"
#include "reference/evaluate.h"

namespace netc::passes {
namespace {

constexpr Index kNarrowChannels = 48;  // Wider layers fill a kernel's registers by themselves.

// Equal for convolutions that can merge.
using Likeness =
    std::tuple<ValueId, Shape, Shape, Shape, Shape, Shape, std::vector<std::tuple<Function, Index, Index>>>;

Likeness likeness_of(const Graph& graph, const Node& node, const op::Conv& conv) {
  const Shape& weights = graph.shape(node.inputs[kWeightsInput]);
  Likeness likeness{
      node.inputs[0], {weights[2], weights[3]}, conv.strides, conv.pads, conv.pads_at_end(), conv.dilations, {}};
  for (const Step& step : conv.epilogue) {
    std::get<6>(likeness).emplace_back(step.function, std::bit_cast<std::int32_t>(step.alpha),
                                       std::bit_cast<std::int32_t>(step.beta));
  }
  return likeness;
}

// The merged convolution, and the split that gives the siblings' outputs.
std::vector<Node> merge(Graph& graph, const std::vector<Index>& siblings) {
  Node merged = graph.nodes[siblings[0]];
  merged.layers.clear();
  op::Split cuts{.parts = std::ssize(siblings)};
  std::vector<ValueId> outputs;
  std::vector<Tensor> weights;
  std::vector<Tensor> biases;
  Index channels = 0;
  for (const Index position : siblings) {
    const Node& sibling = graph.nodes[position];
    if (channels > 0) cuts.points.push_back(channels);
    channels += graph.shape(sibling.outputs[0])[1];
    outputs.push_back(sibling.outputs[0]);
    weights.push_back(*graph.constant(sibling.inputs[kWeightsInput]));
    biases.push_back(*graph.constant(sibling.inputs[kBiasInput]));
    merged.layers.insert(merged.layers.end(), sibling.layers.begin(), sibling.layers.end());
  }
  merged.inputs[kWeightsInput] = graph.add_constant(reference::evaluate(op::Concat{0}, weights)[0]);
  merged.inputs[kBiasInput] = graph.add_constant(reference::evaluate(op::Concat{0}, biases)[0]);
  merged.outputs = graph.add_outputs_of(merged.op, merged.inputs);
  return {merged, {cuts, merged.outputs, outputs, merged.layers}};
}

}  // namespace

void merge_siblings(Graph& graph) {
  const std::vector<Uses> uses = find_uses(graph);
  std::map<Likeness, std::vector<Index>> families;
  for (Index position = 0; position < std::ssize(graph.nodes); ++position) {
    Node& node = graph.nodes[position];
    const op::Conv* conv = image_convolution(graph, node);
    if (conv == nullptr || conv->groups > 1 || operand_count(conv->epilogue) > 0) continue;
    // A part of a Concat would have to be copied there. So would a detector's head, which a 1x1 kernel does not repay.
    const auto joins_others = [&](Index reader) {
      const Operator& op = graph.nodes[reader].op;
      return std::holds_alternative<op::Concat>(op) ||
             (std::holds_alternative<op::Transpose>(op) && is_pointwise(graph, node));
    };
    if (std::ranges::any_of(uses[node.outputs[0]].readers, joins_others)) continue;
    families[likeness_of(graph, node, *conv)].push_back(position);
  }

  std::map<Index, std::vector<Node>> replacements;
  for (const auto& [likeness, siblings] : families) {
    const auto is_narrow = [&](Index position) {
      return graph.shape(graph.nodes[position].outputs[0])[1] <= kNarrowChannels;
    };
    if (siblings.size() < 2 || std::ranges::none_of(siblings, is_narrow)) continue;
    replacements[siblings[0]] = merge(graph, siblings);
    for (const Index position : std::span(siblings).subspan(1)) replacements[position] = {};
  }
  replace_nodes(graph, std::move(replacements));
}

}  // namespace netc::passes
