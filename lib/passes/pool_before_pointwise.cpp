#include "graph/uses.h"
#include "passes/save_work.h"

namespace netc::passes {
namespace {

// Its windows hold neither padding nor nothing, so it passes a bias on unchanged; and it leaves fewer pixels.
bool shrinks_by_true_means(const op::Pool& pool) {
  if (pool.method != op::Pooling::kAverage || pool.bins > 1) return false;
  return pool.bins == 1 ||
         (pool.pads == Shape{0, 0} && pool.pads_at_end() == pool.pads && pool.pad_rule == op::PadRule::kStated &&
          pool.strides != Shape{1, 1} && pool.kernel[0] >= pool.strides[0] && pool.kernel[1] >= pool.strides[1]);
}

}  // namespace

void pool_before_pointwise(Graph& graph) {
  const std::vector<Uses> uses = find_uses(graph);
  for (Node& first : graph.nodes) {
    const op::Conv* conv = image_convolution(graph, first);
    if (conv == nullptr || !is_pointwise(graph, first) || conv->strides != Shape{1, 1} || !conv->epilogue.empty())
      continue;
    const Index reader = uses[first.outputs[0]].sole_reader();
    if (reader == kNoNode) continue;
    Node& second = graph.nodes[reader];
    const auto* pool = std::get_if<op::Pool>(&second.op);
    if (pool == nullptr || !shrinks_by_true_means(*pool)) continue;

    std::swap(first, second);
    second.outputs = first.outputs;
    first.inputs[0] = second.inputs[0];
    first.outputs = graph.add_outputs_of(first.op, first.inputs);
    second.inputs[0] = first.outputs[0];
  }
}

}  // namespace netc::passes
