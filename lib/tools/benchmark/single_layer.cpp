#include "benchmark/single_layer.h"

#include <algorithm>
#include <map>

#include "graph/builder.h"
#include "graph/uses.h"

namespace netc {
namespace {

std::optional<LayerId> main_layer(const Node& node) {
  return node.layers.empty() ? std::nullopt : std::optional(node.layers.front());
}

ValueId as_a_layer_leaves_it(Builder& build, ValueId x, const Tensor& values, bool is_net_input) {
  constexpr Index kMostImageChannels = 4;  // A first layer reads these as the caller gives them.
  if (!values.has_values() || values.size() == 0) return x;
  if (build.rank(x) == 4 && !(is_net_input && build.size(x, 1) <= kMostImageChannels)) {
    x = build.node(op::Pool{op::Pooling::kMax, {1, 1}, {1, 1}, {0, 0}}, {x});
  }
  return !is_net_input && std::ranges::min(values.values()) == 0 ? build.apply(x, Function::kRelu) : x;
}

ValueId first_value(Builder& build, ValueId x) {
  Shape rest = build.shape(x);
  if (element_count(rest) <= 1) return x;
  for (Index& size : rest) --size;
  return build.node(op::Crop{0, Shape(rest.size(), 0), rest}, {x});
}

}  // namespace

LayerCutter::LayerCutter(const Graph& net, std::span<const Tensor> inputs)
    : net_(net), are_inputs_(net.values.size()), values_(net.values.size()) {
  for (const Uses& uses : find_uses(net)) {
    last_readers_.push_back(uses.readers.empty() ? kNoNode : uses.readers.back());
    are_outputs_.push_back(uses.is_output);
  }
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    values_[net.inputs[i].value] = inputs[i];
    are_inputs_[net.inputs[i].value] = true;
  }
  find_end();
}

std::optional<LayerId> LayerCutter::layer() const { return main_layer(net_.nodes[begin_]); }

void LayerCutter::find_end() {
  while (end_ < std::ssize(net_.nodes) && main_layer(net_.nodes[end_]) == layer()) ++end_;
  results_.clear();
  for (Index i = begin_; i < end_; ++i) {
    std::ranges::copy_if(net_.nodes[i].outputs, std::back_inserter(results_),
                         [&](ValueId value) { return are_outputs_[value] || last_readers_[value] >= end_; });
  }
}

SingleLayer LayerCutter::cut() const {
  const std::optional<LayerId> id = layer();
  SingleLayer single{.graph = {.layers = {id ? net_.layers[*id] : SourceLayer{}}}};
  Graph& graph = single.graph;
  std::map<ValueId, ValueId> own_ids;
  const auto own = [&](ValueId value) {
    if (const auto known = own_ids.find(value); known != own_ids.end()) return known->second;
    const Value& outer = net_.values[value];
    if (outer.constant) {
      graph.values.push_back(outer);
      if (auto& origin = graph.values.back().origin) origin->layer = 0;
      return own_ids[value] = std::ssize(graph.values) - 1;
    }
    single.inputs.push_back(values_[value]);
    single.are_net_inputs.push_back(are_inputs_[value]);
    return own_ids[value] = graph.add_input(fmt::format("x{}", value), values_[value].shape());
  };
  for (const Node& node : std::span(net_.nodes).subspan(begin_, end_ - begin_)) {
    Values inputs(node.inputs.size());
    std::ranges::transform(node.inputs, inputs.begin(), own);
    within(net_.locate(node), [&] { graph.add_node(node.op, std::move(inputs), {0}); });
    for (std::size_t i = 0; i < node.outputs.size(); ++i) own_ids[node.outputs[i]] = graph.nodes.back().outputs[i];
  }
  for (const ValueId result : results_) graph.outputs.push_back({fmt::format("y{}", result), own_ids[result]});
  return single;
}

bool LayerCutter::is_read_later() const {
  return std::ranges::any_of(results_, [&](ValueId value) { return last_readers_[value] >= end_; });
}

void LayerCutter::advance(std::span<const Tensor> outputs) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (last_readers_[results_[i]] < end_) continue;
    Tensor& kept = values_[results_[i]] = Tensor::uninitialized(outputs[i].shape());
    std::ranges::copy(outputs[i].values(), kept.writable().begin());
  }
  for (; begin_ < end_; ++begin_) {
    for (const ValueId input : net_.nodes[begin_].inputs) {
      if (last_readers_[input] < end_) values_[input] = {};
    }
  }
  find_end();
}

bool has_fixed_sizes(const Graph& graph) { return std::ranges::none_of(graph.nodes, has_counted_outputs, &Node::op); }

Graph staged(const SingleLayer& layer) {
  Graph graph = layer.graph;
  std::vector<Node> nodes = std::exchange(graph.nodes, {});
  Builder build(graph);
  std::map<ValueId, ValueId> fed;
  for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
    const ValueId x = graph.inputs[i].value;
    const ValueId left = as_a_layer_leaves_it(build, x, layer.inputs[i], layer.are_net_inputs[i]);
    if (left != x) fed.emplace(x, left);
  }
  for (Node& node : nodes) {
    for (ValueId& input : node.inputs) input = fed.contains(input) ? fed[input] : input;
    graph.nodes.push_back(std::move(node));
  }
  if (has_fixed_sizes(graph)) {
    for (Port& output : graph.outputs) output.value = first_value(build, output.value);
  }
  // With a second reader, an input can be neither overwritten nor made on the way.
  for (const auto& [x, left] : fed) graph.outputs.push_back({"", first_value(build, left)});
  return graph;
}

}  // namespace netc
