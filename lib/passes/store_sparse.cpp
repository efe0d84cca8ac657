#include "passes/store_sparse.h"

#include <algorithm>

#include "base/compact_values.h"

namespace netc {
namespace {

// Whether its sparse form is no slower. A large matrix is bound by memory, and so gains sooner.
bool has_few_nonzeros(const Tensor& matrix) {
  constexpr Index kLeastRows = 64;
  constexpr Index kLargeSize = 4'000'000;
  const Index width = matrix.shape()[1];
  if (matrix.shape()[0] < kLeastRows || width < CompactValues::kSegmentColumns) return false;
  Index allowed = ceil_div(matrix.size(), matrix.size() >= kLargeSize ? 4 : 10);
  const float* row = matrix.data();
  for (Index left = matrix.shape()[0]; left > 0 && allowed >= 0; --left, row += width)
    allowed -= width - std::count(row, row + width, 0.0F);
  return allowed >= 0;
}

}  // namespace

Index store_sparse(Graph& graph) {
  Index stored = 0;
  std::vector<bool> seen(graph.values.size());
  for (const Node& node : graph.nodes) {
    if (!std::holds_alternative<op::MatMul>(node.op) || seen[node.inputs[kWeightsInput]]) continue;
    seen[node.inputs[kWeightsInput]] = true;
    std::optional<Tensor>& weights = graph.values[node.inputs[kWeightsInput]].constant;
    if (!weights || !weights->has_values() || is_sparse(*weights)) continue;
    const Tensor floats = TensorStorage::for_packing(*weights);
    if (!has_few_nonzeros(floats)) continue;
    weights = as_sparse(floats, holds_halves(floats));
    ++stored;
  }
  return stored;
}

}  // namespace netc
