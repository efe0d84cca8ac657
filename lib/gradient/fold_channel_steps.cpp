#include <algorithm>
#include <map>
#include <utility>

#include "gradient/rewrites.h"
#include "graph/builder.h"
#include "graph/uses.h"

namespace netc::gradient {
namespace {

// Null unless the node multiplies by or adds one value for each channel of a larger blob.
const Step* channel_step(const Graph& graph, const Node& node) {
  const auto* op = std::get_if<op::Elementwise>(&node.op);
  if (op == nullptr || op->steps.size() != 1) return nullptr;
  const Step& step = op->steps[0];
  const Shape& x = graph.shape(node.inputs[0]);
  if ((step.function != Function::kMul && step.function != Function::kAdd) || x.size() < 3) return nullptr;
  const Shape& operand = graph.shape(node.inputs[1]);
  const bool suits = element_count(operand) == x[1] && operand_strides(step, x, operand)[1] == 1;
  return suits && element_count(x) > x[1] ? &step : nullptr;
}

// By value, whether it follows from constants alone.
std::vector<bool> find_fixed(const Graph& graph) {
  std::vector<bool> fixed = map_each(graph.values, [&](const Value& value) { return value.constant.has_value(); });
  for (const Node& node : graph.nodes) {
    const bool is_fixed = std::ranges::all_of(node.inputs, [&](ValueId input) { return fixed[input]; });
    for (const ValueId output : node.outputs) fixed[output] = is_fixed;
  }
  return fixed;
}

// x * scale + shift, where x is the first node's input or, if that is a convolution, its product.
struct Run {
  explicit Run(const Node& node) : first(node) {}

  bool is_convolution() const { return std::holds_alternative<op::Conv>(first.op); }

  void take(Graph& graph, const Node& node) {
    for (const LayerId layer : node.layers) {
      if (layers.empty() || layers.back() != layer) layers.push_back(layer);
    }
    const Step* step = channel_step(graph, node);
    if (step == nullptr) {
      shift = node.inputs[kBiasInput];
      return;
    }
    Builder b(graph, {layers.begin(), layers.begin() + (layers.empty() ? 0 : 1)});
    const ValueId operand = b.flatten(node.inputs[1], 0);
    if (step->function == Function::kAdd) {
      shift = shift ? b.combine(*shift, Function::kAdd, operand, 0, step->alpha) : b.linear(operand, step->alpha);
      return;
    }
    scale = scale ? b.multiply(*scale, operand) : operand;
    if (shift) shift = b.multiply(*shift, operand);
  }

  void finish(Graph& graph, ValueId output) const {
    Builder b(graph, layers);
    ValueId x = first.inputs[0];
    if (is_convolution()) {
      ValueId weights = first.inputs[kWeightsInput];
      if (scale) {  // As a matrix, which no kernel takes for images.
        const Shape shape = b.shape(weights);
        weights = b.reshape(b.multiply(b.flatten(weights, 1), *scale), 0, 2, shape);
      }
      b.node(first.op, {x, weights, *shift});
    } else {
      if (scale) x = b.multiply(x, *scale, 1);
      if (shift) b.add(x, *shift, 1);
    }
    graph.nodes.back().outputs[0] = output;
  }

  const Node& first;
  std::vector<LayerId> layers;
  std::optional<ValueId> scale;
  std::optional<ValueId> shift;
};

}  // namespace

void fold_channel_steps(Graph& graph) {
  const std::vector<Uses> uses = find_uses(graph);
  const std::vector<bool> fixed = find_fixed(graph);
  const std::vector<Node> nodes = std::exchange(graph.nodes, {});
  const auto can_start = [&](const Node& node) {
    const auto* conv = std::get_if<op::Conv>(&node.op);
    if (conv == nullptr) return channel_step(graph, node) != nullptr;
    return conv->epilogue.empty() && graph.shape(node.inputs[0]).size() == conv->strides.size() + 2;
  };
  const auto goes_on = [&](const Run& run, ValueId output) {
    if (uses[output].sole_reader() == kNoNode) return false;
    const Node& reader = nodes[uses[output].sole_reader()];
    return reader.inputs[0] == output && channel_step(graph, reader) != nullptr &&
           (!run.is_convolution() || fixed[reader.inputs[1]]);
  };

  std::map<ValueId, Run> open;  // By the value that they have reached.
  for (const Node& node : nodes) {
    auto earlier = open.extract(node.inputs[0]);
    Run run = earlier ? std::move(earlier.mapped()) : Run(node);
    const ValueId output = node.outputs[0];
    if (!earlier && !(can_start(node) && goes_on(run, output))) {
      graph.nodes.push_back(node);
      continue;
    }
    run.take(graph, node);
    if (goes_on(run, output)) {
      open.emplace(output, std::move(run));
    } else {
      run.finish(graph, output);
    }
  }
}

}  // namespace netc::gradient
