#include <algorithm>

#include "graph/uses.h"
#include "passes/save_work.h"
#include "reference/evaluate.h"

namespace netc::passes {
namespace {

constexpr Index kFewestEnlargedChannels = 16;  // The products of fewer cost less than one more pass through memory.

class EnlargedInputs {
 public:
  explicit EnlargedInputs(Graph& graph) : graph_(graph), uses_(find_uses(graph)) {}

  // What replaces the node, or nothing.
  std::vector<Node> rewrite(Index position) {
    const Node conv = graph_.nodes[position];
    if (!is_plain_pointwise(position) || !has_only_pointwise_readers(conv.inputs[0])) return {};
    const Node* writer = writer_of(conv.inputs[0]);
    const auto* concat = writer == nullptr ? nullptr : std::get_if<op::Concat>(&writer->op);
    const bool has_parts = concat != nullptr && concat->axis == 1;
    const std::vector<ValueId> parts = has_parts ? writer->inputs : std::vector{conv.inputs[0]};
    const Index outputs = graph_.shape(conv.outputs[0])[1];
    const auto gains = [&](ValueId part) {
      return is_enlarged(part, outputs) && (!has_parts || uses_[part].sole_reader() != kNoNode);
    };
    if (std::ranges::none_of(parts, gains)) return {};

    nodes_.clear();
    const bool has_rest = !std::ranges::all_of(parts, gains);
    std::vector<ValueId> terms;
    std::vector<ValueId> rest;
    std::vector<Tensor> rest_weights;
    Index first = 0;
    for (const ValueId part : parts) {
      const Tensor weights = columns_of(*graph_.constant(conv.inputs[kWeightsInput]), first, graph_.shape(part)[1]);
      first += weights.shape()[1];
      if (!gains(part)) {
        rest.push_back(part);
        rest_weights.push_back(weights);
        continue;
      }
      Node resize = *writer_of(part);
      const ValueId bias =
          has_rest || !terms.empty() ? graph_.add_constant(Tensor::filled({outputs}, 0)) : conv.inputs[kBiasInput];
      resize.inputs[0] =
          add(op::Conv{{{1, 1}, {0, 0}, {1, 1}}}, {resize.inputs[0], graph_.add_constant(weights), bias}, conv.layers);
      terms.push_back(add(resize.op, resize.inputs, resize.layers));
    }

    Node last = conv;
    Steps& epilogue = *epilogue_of(last.op);
    epilogue.insert(epilogue.begin(), terms.size() - (has_rest ? 0 : 1), {Function::kAdd, 1});
    last.inputs.insert(last.inputs.begin() + kFirstEpilogueInput, terms.begin(), terms.end());
    if (has_rest) {
      last.inputs[0] = rest.size() == 1 ? rest[0] : add(op::Concat{1}, rest, writer->layers);
      last.inputs[kWeightsInput] = graph_.add_constant(reference::evaluate(op::Concat{1}, rest_weights)[0]);
    } else {
      last.inputs.erase(last.inputs.begin(), last.inputs.begin() + kFirstEpilogueInput);
      last.op = op::Elementwise{Steps(epilogue)};
    }
    nodes_.push_back(last);
    return nodes_;
  }

 private:
  static Tensor columns_of(const Tensor& weights, Index first, Index count) {
    return reference::evaluate(op::Crop{1, {first, 0, 0}, {weights.shape()[1] - first - count, 0, 0}},
                               {&weights, 1})[0];
  }

  const Node* writer_of(ValueId value) const {
    return uses_[value].writer == kNoNode ? nullptr : &graph_.nodes[uses_[value].writer];
  }

  bool is_plain_pointwise(Index position) const {
    const op::Conv* conv = image_convolution(graph_, graph_.nodes[position]);
    return conv != nullptr && conv->groups == 1 && conv->strides == Shape{1, 1} &&
           is_pointwise(graph_, graph_.nodes[position]);
  }

  bool has_only_pointwise_readers(ValueId value) const {
    return !uses_[value].is_output && std::ranges::all_of(uses_[value].readers, [&](Index reader) {
      return is_plain_pointwise(reader) && graph_.nodes[reader].inputs[0] == value &&
             std::ranges::count(graph_.nodes[reader].inputs, value) == 1;
    });
  }

  bool is_enlarged(ValueId value, Index outputs) const {
    const Node* writer = writer_of(value);
    const Shape& shape = graph_.shape(value);
    return writer != nullptr && std::holds_alternative<op::Resize>(writer->op) && shape[1] >= kFewestEnlargedChannels &&
           outputs <= 2 * shape[1] && element_count(shape) >= 3 * element_count(graph_.shape(writer->inputs[0]));
  }

  ValueId add(const Operator& op, const std::vector<ValueId>& inputs, const std::vector<LayerId>& layers) {
    return nodes_.emplace_back(Node{op, inputs, graph_.add_outputs_of(op, inputs), layers}).outputs[0];
  }

  Graph& graph_;
  std::vector<Uses> uses_;
  std::vector<Node> nodes_;
};

}  // namespace

void convolve_before_enlarging(Graph& graph) {
  EnlargedInputs inputs(graph);
  std::map<Index, std::vector<Node>> replacements;
  for (Index position = 0; position < std::ssize(graph.nodes); ++position) {
    if (std::vector<Node> nodes = inputs.rewrite(position); !nodes.empty()) replacements[position] = std::move(nodes);
  }
  replace_nodes(graph, std::move(replacements));
  remove_unused(graph);
}

}  // namespace netc::passes
