#include "optimize/shrink.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/compact_values.h"
#include "compare/measures.h"
#include "graph/uses.h"
#include "optimize/truncated_svd.h"
#include "passes/store_sparse.h"

namespace netc {
namespace {

const Tensor& weights_of(const Graph& graph, const Node& node) { return *graph.constant(node.inputs[kWeightsInput]); }

// The positions of the nodes that multiply by the layer's constant weights. Throws if there is none.
std::vector<Index> find_products(const Graph& graph, const std::string& layer, bool matrices_only) {
  std::vector<Index> found;
  std::vector<std::string> choices;
  for (Index i = 0; i < std::ssize(graph.nodes); ++i) {
    const Node& node = graph.nodes[i];
    const bool suits = matrices_only ? std::holds_alternative<op::MatMul>(node.op) : epilogue_of(node.op) != nullptr;
    if (!suits || node.layers.empty() || graph.constant(node.inputs[kWeightsInput]) == nullptr) continue;
    const std::string& name = graph.layers[node.layers.front()].name;
    if (name == layer) found.push_back(i);
    if (std::holds_alternative<op::MatMul>(node.op)) choices.push_back("'" + name + "'");
  }
  if (found.empty()) {
    choices.erase(std::unique(choices.begin(), choices.end()), choices.end());
    fail(ErrorKind::kModel, "{} names '{}', which is no {} that the outputs need; the InnerProducts are: {}",
         matrices_only ? Option::kLowRank : Option::kPrune, layer,
         matrices_only ? "InnerProduct" : "InnerProduct or convolution",
         choices.empty() ? "none" : fmt::format("{}", fmt::join(choices, ", ")));
  }
  for (const Index i : found) {
    if (std::isinf(largest_magnitude(weights_of(graph, graph.nodes[i]))))
      throw Error(ErrorKind::kModel, "its weights hold a NaN or an infinity; mend them first", {.layer = layer});
  }
  return found;
}

Index find_matrix(const Graph& graph, const std::string& layer, Index rank) {
  const std::vector<Index> found = find_products(graph, layer, true);
  const Shape& shape = weights_of(graph, graph.nodes[found.front()]).shape();
  within({.layer = layer}, [&] {
    if (found.size() > 1) {
      fail(ErrorKind::kModel, "{} splits one matrix, and it has {}; if it was split before, give the original",
           Option::kLowRank, found.size());
    }
    if (rank > std::min(shape[0], shape[1])) {
      fail(ErrorKind::kModel, "it has {} inputs and {} outputs, so its rank cannot be {}; choose at most {}", shape[0],
           shape[1], rank, std::min(shape[0], shape[1]));
    }
  });
  return found.front();
}

// The second of the two products keeps the bias and the epilogue.
void split(Graph& graph, const std::string& layer, Index rank, ShrinkReport& report) {
  const Index position = find_matrix(graph, layer, rank);
  Node& second = graph.nodes[position];
  const Tensor weights = weights_of(graph, second);
  const Factors factors = within({.layer = layer}, [&] { return truncated_svd(weights, rank); });
  report.changes.push_back({layer, fmt::format("rank {}", rank), factors.error});
  if (const Index sides = weights.shape()[0] + weights.shape()[1]; rank * sides >= weights.size()) {
    report.notes.push_back(fmt::format("rank {} does not make '{}' smaller; only one below {} would", rank, layer,
                                       ceil_div(weights.size(), sides)));
  }
  Node first{
      .op = op::MatMul{std::get<op::MatMul>(second.op).axis},
      .inputs = {second.inputs[0], graph.add_constant(factors.left), graph.add_constant(Tensor::filled({rank}, 0))},
      .layers = {second.layers.front()}};
  first.outputs = graph.add_outputs_of(first.op, first.inputs);
  second.inputs[0] = first.outputs[0];
  second.inputs[kWeightsInput] = graph.add_constant(factors.right);
  graph.nodes.insert(graph.nodes.begin() + position, std::move(first));
}

// Of equal magnitudes, the earlier go first.
Tensor without_smallest(const Tensor& weights, Index count) {
  if (count == 0) return weights;
  Tensor pruned = Tensor::uninitialized(weights.shape());
  const std::span<float> values = pruned.writable();
  std::ranges::transform(weights.values(), values.begin(), [](float weight) { return std::abs(weight); });
  std::ranges::nth_element(values, values.begin() + (count - 1));
  const float limit = values[count - 1];
  Index ties = std::ranges::count(values.first(count), limit);
  const float* weight = weights.data();
  for (float& value : values) {
    const float magnitude = std::abs(*weight);
    value = magnitude < limit || (magnitude == limit && ties-- > 0) ? 0 : *weight;
    ++weight;
  }
  return pruned;
}

void prune(Graph& graph, const std::string& layer, double share, ShrinkReport& report) {
  for (const Index position : find_products(graph, layer, false)) {
    Node& node = graph.nodes[position];
    const Tensor weights = weights_of(graph, node);
    const Tensor pruned = without_smallest(weights, std::llround(share * static_cast<double>(weights.size())));
    report.changes.push_back({layer, fmt::format("pruned by {:g}%", 100 * share), relative_error(pruned, weights)});
    node.inputs[kWeightsInput] = graph.add_constant(pruned);  // Another layer may share the old ones.
  }
}

}  // namespace

ShrinkReport shrink(Graph& graph, const OptimizeOptions& options) {
  // A wrong name is refused before any long work.
  for (const auto& [layer, rank] : options.low_rank) find_matrix(graph, layer, rank);
  for (const auto& [layer, share] : options.prune) find_products(graph, layer, false);
  const bool had_fp16 = std::ranges::any_of(
      graph.values, [](const Value& value) { return value.constant && holds_halves(*value.constant); });

  ShrinkReport report;
  for (const auto& [layer, rank] : options.low_rank) split(graph, layer, rank, report);
  for (const auto& [layer, share] : options.prune) prune(graph, layer, share, report);
  remove_unused(graph);
  store_sparse(graph);
  for (const auto& [layer, share] : options.prune) {
    const auto runs_sparse = [&](Index position) { return is_sparse(weights_of(graph, graph.nodes[position])); };
    if (std::ranges::any_of(find_products(graph, layer, false), runs_sparse)) continue;
    report.notes.push_back(fmt::format("'{}' stays dense, and so is no smaller: {}", layer, kSparseRule));
  }
  if (options.fp16_weights || had_fp16) round_to_fp16(graph, report.notes);
  return report;
}

}  // namespace netc
