#include "onnx_import/source_layers.h"

#include <nlohmann/json.hpp>

namespace netc::onnx_import {
namespace {

std::string parameters_of(const OnnxNode& node) {
  using Json = nlohmann::json;
  Json parameters = Json::object();
  for (const Attribute& attribute : node.attributes) {
    Json values = Json::array();
    for (const Index integer : attribute.integers) values.push_back(integer);
    for (const float real : attribute.reals) values.push_back(real);
    for (const std::string_view text : attribute.texts) values.push_back(std::string(text));
    if (!values.empty())
      parameters[std::string(attribute.name)] = attribute.kind <= Attribute::kText ? values[0] : values;
  }
  return parameters.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

}  // namespace

std::vector<SourceLayer> source_layers(const OnnxGraph& graph) {
  return map_each(graph.nodes, [&](const OnnxNode& node) {
    SourceLayer layer{.name = std::string(node.name), .type = node.type, .parameters = parameters_of(node)};
    for (const std::string_view input : node.inputs) {
      if (!input.empty() && !graph.initializers.contains(input)) layer.inputs.emplace_back(input);
    }
    for (const std::string_view output : node.outputs) {
      if (!output.empty()) layer.outputs.emplace_back(output);
    }
    return layer;
  });
}

}  // namespace netc::onnx_import
