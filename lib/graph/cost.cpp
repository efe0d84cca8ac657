#include "graph/cost.h"

#include "base/compact_values.h"

namespace netc {

Index multiply_adds(const Graph& graph, const Node& node) {
  if (std::holds_alternative<op::FilterGradient>(node.op)) {
    const Shape& weights = graph.shape(node.outputs[0]);
    return element_count(graph.shape(node.inputs[1])) * (element_count(weights) / weights[0]);
  }
  if (std::holds_alternative<op::BatchMatMul>(node.op))
    return element_count(graph.shape(node.outputs[0])) * graph.shape(node.inputs[0]).back();
  if (epilogue_of(node.op) == nullptr) return 0;
  const Shape& weights = graph.shape(node.inputs[kWeightsInput]);
  const Index outputs = element_count(graph.shape(node.outputs[0]));
  if (std::holds_alternative<op::MatMul>(node.op)) {
    const Tensor* matrix = graph.constant(node.inputs[kWeightsInput]);
    return matrix != nullptr && is_sparse(*matrix) ? outputs / weights[1] * TensorStorage::compact(*matrix)->count()
                                                   : outputs * weights[0];
  }
  const bool transposed = std::holds_alternative<op::ConvTranspose>(node.op);
  return (transposed ? element_count(graph.shape(node.inputs[0])) : outputs) * (element_count(weights) / weights[0]);
}

Index constant_bytes(const Graph& graph) {
  Index floats = 0;
  for (const Value& value : graph.values) floats += value.constant ? value.constant->size() : 0;
  return floats * Index{sizeof(float)};
}

}  // namespace netc
