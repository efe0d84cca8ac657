#include <map>
#include <utility>

#include "gradient/rewrites.h"

namespace netc::gradient {

void sample_before_pointwise(Graph& graph) {
  const Shape unstrided{1, 1};
  const Shape unpadded{0, 0};
  std::map<std::pair<ValueId, Shape>, ValueId> samples;
  for (Node& node : std::exchange(graph.nodes, {})) {
    auto* conv = std::get_if<op::Conv>(&node.op);
    if (conv != nullptr && conv->pads == unpadded && conv->strides != unstrided &&
        graph.shape(node.inputs[0]).size() == 4 && element_count(graph.shape(node.inputs[kWeightsInput]), 2, 4) == 1) {
      const auto [sample, is_new] = samples.try_emplace({node.inputs[0], conv->strides});
      const op::Pool pool{op::Pooling::kAverage, unstrided, conv->strides, unpadded, false};
      if (is_new) sample->second = graph.add_node(pool, {node.inputs[0]}, node.layers);
      node.inputs[0] = sample->second;
      conv->strides = unstrided;
    }
    graph.nodes.push_back(std::move(node));
  }
}

}  // namespace netc::gradient
