#include "onnx/names.h"

#include <fmt/core.h>

#include <unordered_map>
#include <unordered_set>

#include "base/printable.h"

namespace netc::onnx {
namespace {

class Namespace {
 public:
  // The name itself if it is free, or else with a number.
  std::string take(std::string_view wanted) {
    const std::string base = wanted.empty() ? "unnamed" : valid_utf8(wanted);
    std::string name = base;
    while (!repeats_.emplace(name, 1).second) name = fmt::format("{}_{}", base, ++repeats_[base]);
    return name;
  }

 private:
  std::unordered_map<std::string, Index> repeats_;
};

class Naming {
 public:
  explicit Naming(const Network& network) : network_(network) {
    names_.tensors.resize(network.slots.size());
    names_.nodes.resize(network.slots.size());
  }

  Names run() && {
    const Body& body = network_.body;
    for (std::size_t i = 0; i < body.inputs.size(); ++i) name_tensor(body.inputs[i], network_.inputs[i].name);
    for (std::size_t i = 0; i < body.outputs.size(); ++i) name_tensor(body.outputs[i], network_.outputs[i].name);
    for (const Call& node : body.calls) {  // First, so that no made-up name is in a layer's way.
      const Slot& slot = network_.slots[node.outputs[0]];
      if (slot.is_main && layers_.insert(slot.layer.data()).second) name_node(node, slot.layer);
    }
    name_the_rest(body);
    return std::move(names_);
  }

 private:
  void name_tensor(WireId id, std::string_view wanted) {
    if (names_.tensors[id].empty()) names_.tensors[id] = tensors_.take(wanted);
  }

  void name_node(const Call& node, std::string_view wanted) {
    const std::string& name = names_.nodes[node.outputs[0]] = nodes_.take(wanted);
    for (const WireId output : node.outputs) name_tensor(output, name);
  }

  void name_the_rest(const Body& body) {
    const auto within_layer = [&](WireId id, std::string_view part) {
      return fmt::format("{}/{}", network_.slots[id].layer, part);
    };
    for (const WireId input : body.inputs) name_tensor(input, within_layer(input, "state"));
    for (const Call& node : body.calls) {
      if (names_.nodes[node.outputs[0]].empty()) name_node(node, within_layer(node.outputs[0], node.op));
      for (const WireId input : node.inputs) {
        if (input != kNoWire && names_.tensors[input].empty()) name_tensor(input, within_layer(input, "constant"));
      }
      for (const Attribute& attribute : node.attributes) {
        if (const auto* inner = std::get_if<std::shared_ptr<Body>>(&attribute.value)) name_the_rest(**inner);
      }
    }
  }

  const Network& network_;
  Names names_;
  Namespace tensors_;
  Namespace nodes_;
  std::unordered_set<const char*> layers_;  // Those that have their node. Two layers may have equal names.
};

}  // namespace

Names assign_names(const Network& network) { return Naming(network).run(); }

}  // namespace netc::onnx
