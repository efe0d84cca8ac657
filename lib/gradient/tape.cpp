#include "gradient/tape.h"

#include <algorithm>
#include <utility>

namespace netc::gradient {
namespace {

// False for what only chooses among values, or only lends its shape.
bool carries_gradient(const Operator& op, Index input) {
  if (const auto* elementwise = std::get_if<op::Elementwise>(&op))
    return !elementwise->steps.empty() && elementwise->steps.back().function != Function::kEqual;
  return !reads_shape_only(op, input) && !(input == 1 && std::holds_alternative<op::Gather>(op));
}

}  // namespace

Tape::Tape(const Graph& graph, std::span<const ValueId> wanted)
    : nodes_(graph.nodes),
      uses_(find_uses(graph)),
      layers_(std::ssize(graph.layers)),
      wants_(graph.values.size()),
      terms_(graph.values.size()) {
  for (const ValueId value : wanted) wants_[value] = true;
  for (const Node& node : nodes_) {
    bool leads_on = false;
    for (Index i = 0; i < std::ssize(node.inputs); ++i)
      leads_on |= wants(node.inputs[i]) && carries_gradient(node.op, i);
    for (const ValueId output : node.outputs) wants_[output] = leads_on;
  }
}

const Node* Tape::writer(ValueId value) const {
  return uses_[value].writer == kNoNode ? nullptr : &nodes_[uses_[value].writer];
}

const Node* Tape::step_writer(ValueId value, Function function) const {
  const Node* node = writer(value);
  const auto* op = node == nullptr ? nullptr : std::get_if<op::Elementwise>(&node->op);
  return op != nullptr && op->steps.size() == 1 && op->steps[0].function == function ? node : nullptr;
}

Index Tape::first_reader(ValueId value) const {
  return uses_[value].readers.empty() ? kNoNode : uses_[value].readers.front();
}

std::vector<LayerId> Tape::backward_layers(Index position) const {
  std::vector<LayerId> layers = nodes_[position].layers;
  for (LayerId& layer : layers) layer += layers_;
  return layers;
}

void Tape::give(ValueId value, ValueId term) {
  if (wants(value)) terms_[value].push_back(term);
}

ValueId Tape::gradient(Builder& build, ValueId value) {
  return terms_[value].size() == 1 ? terms_[value][0] : whole_gradient(build, value);
}

ValueId Tape::whole_gradient(Builder& build, ValueId value) {
  Values& terms = terms_[value];
  const Shape shape = build.shape(value);
  const auto is_whole = [&](ValueId term) { return build.shape(term) == shape; };
  if (std::ranges::none_of(terms, is_whole)) terms.push_back(build.constant(Tensor::filled(shape, 0)));
  // The sum starts from the latest whole term, whose kernel can then add the others as it goes.
  std::ranges::reverse(terms);
  std::stable_partition(terms.begin(), terms.end(), is_whole);
  ValueId sum = terms[0];
  for (const ValueId term : std::span(terms).subspan(1))
    sum = is_whole(term) ? build.add(sum, term) : build.broadcast(sum, Function::kAdd, term);
  terms = {sum};
  return sum;
}

ValueId Tape::shared_sum(Builder& build, ValueId value, const Shape& axes) {
  const auto [sum, is_new] = sums_.try_emplace({value, axes});
  if (is_new) sum->second = build.sum(value, axes);
  return sum->second;
}

ValueId Backward::mask() {
  Node& pool = graph_.nodes[position_];
  if (!std::exchange(std::get<op::Pool>(pool.op).mask, true))
    pool.outputs.push_back(graph_.add_outputs_of(pool.op, pool.inputs)[1]);
  return pool.outputs[1];
}

void Backward::refuse() const {
  const Node& node = forward();
  const Steps* epilogue = epilogue_of(node.op);
  const auto* elementwise = std::get_if<op::Elementwise>(&node.op);
  if ((epilogue != nullptr && !epilogue->empty()) || (elementwise != nullptr && elementwise->steps.size() > 1))
    fail(ErrorKind::kModel, "it is fused, and so has no gradient; load the net without fusing it");
  fail(ErrorKind::kModel, "its type, {}, has no gradient; start from a blob before it, and leave it out with {}",
       node.layers.empty() ? operator_name(node.op) : graph_.layers[node.layers.front()].type, Option::kOutputs);
}

}  // namespace netc::gradient
