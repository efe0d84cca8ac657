#include "passes/save_work.h"

#include <algorithm>
#include <utility>

#include "graph/uses.h"

namespace netc {

void save_work(Graph& graph) {
  passes::move_strides_up(graph);
  passes::pool_before_pointwise(graph);
  passes::convolve_before_enlarging(graph);
  passes::merge_siblings(graph);
  remove_unused(graph);
}

void passes::replace_nodes(Graph& graph, std::map<Index, std::vector<Node>> replacements) {
  std::vector<Node> nodes = std::exchange(graph.nodes, {});
  for (Index position = 0; position < std::ssize(nodes); ++position) {
    const auto replacement = replacements.find(position);
    std::ranges::move(
        replacement == replacements.end() ? std::span(&nodes[position], 1) : std::span(replacement->second),
        std::back_inserter(graph.nodes));
  }
}

op::Conv* passes::image_convolution(const Graph& graph, Node& node) {
  auto* conv = std::get_if<op::Conv>(&node.op);
  const bool suits = conv != nullptr && conv->strides.size() == 2 && conv->pad_rule == op::PadRule::kStated &&
                     graph.shape(node.inputs[0]).size() == 4 && graph.constant(node.inputs[kWeightsInput]) != nullptr &&
                     graph.constant(node.inputs[kBiasInput]) != nullptr;
  return suits ? conv : nullptr;
}

bool passes::is_pointwise(const Graph& graph, const Node& node) {
  const auto& conv = std::get<op::Conv>(node.op);
  return element_count(graph.shape(node.inputs[kWeightsInput]), 2, 4) == 1 && conv.pads == Shape{0, 0} &&
         conv.pads_at_end() == conv.pads;
}

}  // namespace netc
