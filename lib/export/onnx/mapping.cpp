#include "onnx/mapping.h"

#include <algorithm>
#include <set>

#include "reference/evaluate.h"

namespace netc::onnx {
namespace {

Signature signature_of(const Port& port, const Extents& extents, const std::map<Extent, std::string>& names) {
  Signature signature{port.name};
  for (const Extent& extent : extents) {
    Dimension& dimension = signature.dimensions.emplace_back();
    if (extent.is_fixed()) dimension.size = extent.size;
    if (const auto name = names.find(extent); name != names.end()) dimension.name = name->second;
  }
  return signature;
}

}  // namespace

Mapping::Mapping(Graph& source, const FreeAxes& free, Network& target)
    : graph(source),
      network(target),
      extents_(find_extents(source, free)),
      uses_(find_uses(source)),
      wires_(source.values.size()) {}

Wire Mapping::wire(ValueId value) {
  return graph.constant(value) != nullptr ? network.constant(*graph.constant(value)) : wires_[value];
}

const Node* Mapping::writer(ValueId value) const {
  return uses_[value].writer == kNoNode ? nullptr : &graph.nodes[uses_[value].writer];
}

void Mapping::note(Wire tensor, const Extents& extents) {
  for (Index axis = 0; axis < std::ssize(extents); ++axis) {
    if (!extents[axis].is_fixed()) sources_.emplace(extents[axis], Source{tensor, axis});
  }
}

Wire Mapping::size(const Extent& extent) {
  if (extent.is_fixed()) return network.integers({extent.size});
  Source& source = sources_.at(extent);
  if (source.size.id == kNoWire) source.size = gather(call("Shape", {source.tensor}), network.integers({source.axis}));
  return source.size;
}

std::vector<Term> Mapping::sizes(const Extents& extents) {
  std::vector<Term> terms;
  terms.reserve(extents.size());
  for (const Extent& extent : extents) terms.emplace_back(size(extent));
  return terms;
}

Wire Mapping::reshaped(Wire x, const Extents& from, const Extents& to) {
  note(x, from);
  const auto earlier = unshaped_.find(x.id);
  const Wire source = earlier == unshaped_.end() ? x : earlier->second.first;
  const Extents& old = earlier == unshaped_.end() ? from : earlier->second.second;
  if (old == to) return source;

  const auto is_kept = [&](Index axis) { return axis < std::ssize(old) && old[axis] == to[axis]; };
  // One axis can be left to the operator. It must be the one, if any, that no tensor has had.
  Index open = -1;
  for (Index axis = 0; axis < std::ssize(to); ++axis) {
    if (!to[axis].is_fixed() && !is_kept(axis) && (open < 0 || !sources_.contains(to[axis]))) open = axis;
  }
  std::vector<Term> target;
  for (Index axis = 0; axis < std::ssize(to); ++axis) {
    const bool copies = !to[axis].is_fixed() && is_kept(axis);
    target.push_back(axis == open ? Term(-1) : copies ? Term(0) : Term(size(to[axis])));
  }
  const Wire result = to.size() == 2 && old.size() > 2 && is_kept(0) ? call("Flatten", {source}, {{"axis", 1}})
                                                                     : reshape(source, target);
  unshaped_.emplace(result.id, std::pair(source, old));
  return result;
}

Wire Mapping::named(Wire result) {
  Slot& slot = network.slots[result.id];
  if (!slot.is_constant() && slot.layer.data() == network.layer.data()) slot.is_main = true;
  return result;
}

void Mapping::work_for(const Node& node, Index layer) {
  network.layer = node.layers.empty() ? operator_name(node.op) : graph.layers[node.layers[layer]].name;
}

// Computes now what depends only on constants and on fixed sizes.
bool Mapping::fold(const Node& node) {
  const auto has_fixed_shape = [&](ValueId value) { return std::ranges::all_of(extents(value), &Extent::is_fixed); };
  if (!std::ranges::all_of(node.outputs, has_fixed_shape)) return false;
  if (std::holds_alternative<op::PriorBox>(node.op) && !has_fixed_plane(node.inputs[1])) return false;
  if (is_any_of<op::Sizes, op::Slice, op::Pad>(node.op) && !std::ranges::all_of(node.inputs, has_fixed_shape))
    return false;
  std::vector<Tensor> arguments;
  for (Index i = 0; i < std::ssize(node.inputs); ++i) {
    const Tensor* constant = graph.constant(node.inputs[i]);
    if (constant == nullptr && !reads_shape_only(node.op, i)) return false;
    arguments.push_back(constant != nullptr ? *constant : Tensor::shape_only(graph.shape(node.inputs[i])));
  }
  std::vector<Tensor> results = reference::evaluate(node.op, arguments);
  for (std::size_t i = 0; i < results.size(); ++i) graph.values[node.outputs[i]].constant = std::move(results[i]);
  return true;
}

void Mapping::add(const Node& node) {
  if (fold(node)) return;
  work_for(node, 0);
  const Wires results = std::visit([&](const auto& op) { return map(op, node, *this); }, node.op);
  for (std::size_t i = 0; i < results.size(); ++i) {
    wires_[node.outputs[i]] = named(results[i]);
    note(results[i], extents(node.outputs[i]));
  }
}

void map_graph(Graph& graph, const FreeAxes& free, Network& network) {
  Mapping mapping(graph, free, network);
  network.name = graph.name;
  std::map<Extent, std::string> names;
  for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
    const Port& input = graph.inputs[i];
    const Extents& extents = mapping.extents(input.value);
    for (std::size_t axis = 0; axis < extents.size(); ++axis) names.emplace(extents[axis], free.names[i][axis]);
    const Wire wire = mapping.wires_[input.value] = network.add_slot(Type::kFloat);
    mapping.note(wire, extents);
    network.body.inputs.push_back(wire.id);
    network.inputs.push_back(signature_of(input, extents, names));
  }
  for (const Node& node : graph.nodes) within(graph.locate(node), [&] { mapping.add(node); });

  // A tensor has one name, so only a node's result that is no other output can take an output's.
  std::map<WireId, std::string_view> taken;
  for (const Port& input : graph.inputs) taken.emplace(mapping.wire(input.value).id, input.name);
  // Nor can one that a node reads: ONNX Runtime joins a Conv to the Add after it, and then misses the output.
  std::set<WireId> read;
  for (const Call& node : network.body.calls) read.insert(node.inputs.begin(), node.inputs.end());
  for (const Port& output : graph.outputs) {
    network.layer = output.name;
    Wire wire = mapping.wire(output.value);
    const auto [owner, is_new] = taken.emplace(wire.id, output.name);
    if (owner->second != output.name || wire.slot().is_constant() || (is_new && read.contains(wire.id)))
      wire = call("Identity", {wire});
    network.body.outputs.push_back(wire.id);
    network.outputs.push_back(signature_of(output, mapping.extents(output.value), names));
  }
  network.prune();
}

}  // namespace netc::onnx
