#include <algorithm>
#include <utility>

#include "graph/shape_rules.h"
#include "graph/uses.h"
#include "passes/save_work.h"

namespace netc::passes {
namespace {

const Shape kUnstrided{1, 1};

// The strides with which all the readers sample the value, or kUnstrided.
Shape common_strides(Graph& graph, ValueId value, const Uses& uses) {
  if (uses.is_output || uses.readers.empty()) return kUnstrided;
  // A node that also takes it as its residual needs every pixel, or has been given a sampling that does.
  if (std::ranges::adjacent_find(uses.readers) != uses.readers.end()) return kUnstrided;
  const op::Conv* first = image_convolution(graph, graph.nodes[uses.readers[0]]);
  const bool all_alike = std::ranges::all_of(uses.readers, [&](Index position) {
    Node& reader = graph.nodes[position];
    const op::Conv* conv = image_convolution(graph, reader);
    return conv != nullptr && is_pointwise(graph, reader) && conv->strides == first->strides &&
           reader.inputs[0] == value;
  });
  return all_alike ? first->strides : kUnstrided;
}

// Its steps are a residual, then those that treat all pixels alike.
bool can_sample_epilogue(const Graph& graph, const Node& node, const Steps& epilogue) {
  auto operand = node.inputs.begin() + kFirstEpilogueInput;
  return std::ranges::all_of(epilogue, [&](const Step& step) {
    if (!step.has_operand()) return true;
    const Index rank = std::ssize(graph.shape(*operand++));
    return rank == 0 || step.axis + rank <= 2 || (rank == 4 && !step.broadcast);
  });
}

}  // namespace

void move_strides_up(Graph& graph) {
  const std::vector<Uses> uses = find_uses(graph);
  std::map<Index, std::vector<Node>> samplings;
  for (Index position = std::ssize(graph.nodes) - 1; position >= 0; --position) {
    Node& node = graph.nodes[position];
    op::Conv* conv = image_convolution(graph, node);
    if (conv == nullptr || conv->strides != kUnstrided || !can_sample_epilogue(graph, node, conv->epilogue)) continue;
    const ValueId output = node.outputs[0];
    const Shape strides = common_strides(graph, output, uses[output]);
    if (strides == kUnstrided) continue;

    for (const Index reader : uses[output].readers) std::get<op::Conv>(graph.nodes[reader].op).strides = kUnstrided;
    conv->strides = strides;
    for (ValueId& operand : std::span(node.inputs).subspan(kFirstEpilogueInput)) {
      if (graph.shape(operand).size() != 4) continue;
      const op::Pool sample{op::Pooling::kAverage, {1, 1}, strides, {0, 0}, false};
      samplings[position].push_back(
          {sample, {operand}, graph.add_outputs_of(sample, std::span(&operand, 1)), node.layers});
      operand = samplings[position].back().outputs[0];
    }
    graph.values[output].shape = output_shapes(node.op, graph.shapes(node.inputs))[0];
  }

  for (auto& [position, nodes] : samplings) nodes.push_back(graph.nodes[position]);
  replace_nodes(graph, std::move(samplings));
}

}  // namespace netc::passes
