#include "onnx/network.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace netc::onnx {
namespace {

Type output_type(const Call& node, const Wires& inputs, Index output) {
  constexpr auto kTests = std::to_array<std::string_view>({"Equal", "Greater", "GreaterOrEqual", "Less"});
  constexpr auto kCounts = std::to_array<std::string_view>({"ArgMax", "NonMaxSuppression", "NonZero", "Shape"});
  if (std::ranges::count(kTests, node.op) > 0) return Type::kBool;
  if (std::ranges::count(kCounts, node.op) > 0) return Type::kInteger;
  if (output == 1 && (node.op == "TopK" || node.op == "MaxPool")) return Type::kInteger;
  if (node.op == "Cast") return static_cast<Type>(std::get<Index>(node.attributes.front().value));
  if (node.op == "Loop") return Type::kFloat;
  return inputs[node.op == "Where" ? 1 : 0].slot().type;
}

template <class Key, class Value>
Wire stored_once(Network& network, std::map<Key, WireId>& known, const Key& key, Type type, const Value& value) {
  const auto [entry, is_new] = known.emplace(key, std::ssize(network.slots));
  if (is_new) network.slots.push_back({.type = type, .layer = network.layer, .constant = value});
  return {&network, entry->second};
}

void prune_body(Body& body, std::vector<bool>& needed) {
  const auto is_dead = [&](const Call& node) {
    return std::ranges::none_of(node.outputs, [&](WireId id) { return needed[id]; });
  };
  for (const WireId id : body.outputs) needed[id] = true;
  for (auto node = body.calls.rbegin(); node != body.calls.rend(); ++node) {
    if (is_dead(*node)) continue;
    for (const WireId id : node->inputs) {
      if (id != kNoWire) needed[id] = true;
    }
    for (const Attribute& attribute : node->attributes) {
      if (const auto* inner = std::get_if<std::shared_ptr<Body>>(&attribute.value)) prune_body(**inner, needed);
    }
  }
  std::erase_if(body.calls, is_dead);
}

}  // namespace

const Slot& Wire::slot() const { return network->slots[id]; }

Wire Network::add_slot(Type type) {
  slots.push_back({.type = type, .layer = layer});
  return {this, std::ssize(slots) - 1};
}

Wire Network::constant(const Tensor& tensor) {
  return stored_once(*this, known_tensors, {tensor.data(), tensor.shape()}, Type::kFloat, tensor);
}

Wire Network::constant(const Integers& integers) {
  return stored_once(*this, known_integers, {integers.shape, integers.values}, Type::kInteger, integers);
}

Wire Network::scalar(Type type, double value) {
  if (type == Type::kInteger) return constant(Integers{{}, {static_cast<Index>(value)}});
  const auto single = static_cast<float>(value);
  return stored_once(*this, known_scalars, std::bit_cast<std::uint32_t>(single), type, Tensor::filled({}, single));
}

void Network::prune() {
  std::vector<bool> needed(slots.size());
  prune_body(body, needed);
}

Wires call(std::string_view op, const Wires& inputs, std::vector<Attribute> attributes, Index outputs) {
  Network& network = *inputs.front().network;
  Call node{.op = op, .attributes = std::move(attributes)};
  for (const Wire input : inputs) node.inputs.push_back(input.id);
  Wires results;
  for (Index i = 0; i < outputs; ++i) {
    results.push_back(network.add_slot(output_type(node, inputs, i)));
    node.outputs.push_back(results.back().id);
  }
  network.body.calls.push_back(std::move(node));
  return results;
}

Wire call(std::string_view op, const Wires& inputs, std::vector<Attribute> attributes) {
  return call(op, inputs, std::move(attributes), 1).front();
}

Wires loop(Wire trips, const Wires& state, const std::function<Wires(Wire, const Wires&)>& step) {
  Network& network = *trips.network;
  Wires arguments = {call("Reshape", {trips, network.integers({})}), Wire{}};
  arguments.insert(arguments.end(), state.begin(), state.end());

  Body outer = std::exchange(network.body, {});
  const auto add_input = [&](Type type) {
    const Wire input = network.add_slot(type);
    network.body.inputs.push_back(input.id);
    return input;
  };
  const Wire index = add_input(Type::kInteger);
  const Wire goes_on = add_input(Type::kBool);
  Wires previous(state.size());
  std::ranges::generate(previous, [&] { return add_input(Type::kFloat); });
  Wires results = step(call("Reshape", {index, network.integers({1})}), previous);
  results.insert(results.begin(), goes_on);
  // Each output must be a tensor of its own, made inside.
  for (const Wire result : results) network.body.outputs.push_back(call("Identity", {result}).id);
  const auto inner = std::make_shared<Body>(std::exchange(network.body, std::move(outer)));
  return call("Loop", arguments, {{"body", inner}}, std::ssize(results) - 1);
}

}  // namespace netc::onnx
