#include "json/json.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "base/compact_values.h"
#include "graph/cost.h"

namespace netc {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
Json attribute_json(const T& member) {
  if constexpr (HasFields<T>) {
    Json object = Json::object();
    for_each_field(member,
                   [&](std::string_view name, const auto& each) { object[std::string(name)] = attribute_json(each); });
    return object;
  } else if constexpr (std::is_enum_v<T>) {
    return names(member)[static_cast<std::size_t>(member)];
  } else if constexpr (std::is_floating_point_v<T>) {
    // The shortest digits, 0.1 and not 0.10000000149. JSON has no number for infinity.
    const std::string digits = fmt::format("{}", member);
    return std::isfinite(member) ? Json::parse(digits) : Json(digits);
  } else if constexpr (std::is_integral_v<T>) {
    return member;
  } else {
    Json array = Json::array();
    for (const auto& item : member) array.push_back(attribute_json(item));
    return array;
  }
}

Json parameters_json(const SourceLayer& layer) {
  if (layer.parameters.empty()) return Json::object();
  constexpr int kDeepest = 256;  // Printing recurses.
  bool too_deep = false;
  const auto keep = [&](int depth, Json::parse_event_t, Json&) {
    too_deep = too_deep || depth > kDeepest;
    return !too_deep;
  };
  Json parameters = Json::parse(layer.parameters, keep, /*allow_exceptions=*/false);
  if (too_deep || !parameters.is_object()) {
    throw Error(ErrorKind::kModel, "its stored parameters are malformed", {.layer = layer.name});
  }
  return parameters;
}

Json ports_json(const Graph& graph, const std::vector<Port>& ports) {
  Json array = Json::array();
  for (const Port& port : ports) array.push_back({{"name", port.name}, {"shape", graph.shape(port.value)}});
  return array;
}

std::string document(const Graph& graph, Json layers) {
  const Json root = {{"name", graph.name},
                     {"inputs", ports_json(graph, graph.inputs)},
                     {"outputs", ports_json(graph, graph.outputs)},
                     {"layers", std::move(layers)}};
  return root.dump(2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + "\n";
}

// An input or output goes by the user's name. Any other value is "%" and a number, made unlike those names.
std::vector<std::string> value_names(const Graph& graph) {
  std::vector<std::string> names(graph.values.size());
  std::set<std::string> taken;
  for (const std::vector<Port>* ports : {&graph.inputs, &graph.outputs}) {
    for (const Port& port : *ports) {
      if (names[port.value].empty()) names[port.value] = port.name;
      taken.insert(port.name);
    }
  }
  for (std::size_t id = 0; id < names.size(); ++id) {
    if (!names[id].empty()) continue;
    names[id] = fmt::format("%{}", id);
    while (taken.contains(names[id])) names[id] += '_';
  }
  return names;
}

Json node_json(const Graph& graph, const Node& node, const std::vector<std::string>& names) {
  Json inputs = Json::array();
  Json constants = Json::array();
  for (const ValueId id : node.inputs) {
    inputs.push_back(names[id]);
    const Tensor* constant = graph.constant(id);
    if (constant == nullptr) continue;
    constants.push_back({{"name", names[id]}, {"shape", graph.shape(id)}});
    if (holds_halves(*constant)) constants.back()["precision"] = "fp16";
    if (is_sparse(*constant)) constants.back()["nonzeros"] = TensorStorage::compact(*constant)->count();
  }
  Json outputs = Json::array();
  for (const ValueId id : node.outputs) outputs.push_back(names[id]);
  Json sources = Json::array();
  for (const LayerId layer : node.layers) sources.push_back(graph.layers[layer].name);
  return {{"name", graph.locate(node).layer},
          {"type", operator_name(node.op)},
          {"inputs", inputs},
          {"outputs", outputs},
          {"source_layers", sources},
          {"parameters", std::visit([](const auto& op) { return attribute_json(op); }, node.op)},
          {"constants", constants},
          {"output_shapes", graph.shapes(node.outputs)},
          {"multiply_adds", multiply_adds(graph, node)}};
}

}  // namespace

std::string source_layers_json(const Graph& graph) {
  Json layers = Json::array();
  for (const SourceLayer& layer : graph.layers) {
    layers.push_back({{"name", layer.name},
                      {"type", layer.type},
                      {"inputs", layer.inputs},
                      {"outputs", layer.outputs},
                      {"line", layer.line},
                      {"parameters", parameters_json(layer)}});
  }
  return document(graph, std::move(layers));
}

std::string nodes_json(const Graph& graph) {
  const std::vector<std::string> names = value_names(graph);
  Json layers = Json::array();
  for (const Node& node : graph.nodes) layers.push_back(node_json(graph, node, names));
  return document(graph, std::move(layers));
}

}  // namespace netc
