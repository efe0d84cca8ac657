#include "caffe/lowering.h"

#include <locale>
#include <sstream>

#include "caffe/layer.h"

namespace netc::caffe {
namespace {

const CustomLayerType* find_registered(const pb::LayerParameter& definition, const ModelOptions& options) {
  std::vector<std::string> names{definition.type()};
  if (const pb::PythonParameter& python = definition.python_param(); definition.type() == "Python")
    names.insert(names.begin(), {python.module() + '.' + python.layer(), python.layer()});
  for (const std::string& name : names) {
    const auto found = options.custom_layers.find(name);
    if (found != options.custom_layers.end() && found->second) return &found->second;
  }
  return nullptr;
}

Values lower_custom(Layer& layer) {
  const pb::LayerParameter& definition = layer.definition();
  require(!layer.fields().empty(), "a custom layer takes its parameters from the prototxt; name that too");
  const CustomLayerType& make = *find_registered(definition, layer.options());
  op::Custom op{std::make_shared<const CustomLayer>(
      make({definition.name(), definition.type(), layer.top_count(), layer.fields(), layer.given_blobs()}))};
  require(op.code->shapes && op.code->forward, "its custom type lacks a shape rule or a forward function; give both");
  for (const Shape& shape : op.code->shapes(layer.graph().shapes(layer.bottoms())))
    op.ranks.push_back(std::ssize(shape));
  op.ranks.resize(layer.top_count());
  return layer.outputs(std::move(op), layer.bottoms());
}

constexpr LayerType kCustomType{.name = "Custom", .lower = lower_custom, .bottoms = {1, kAny}, .tops = {1, kAny}};

}  // namespace

const LayerType* find_custom_type(const pb::LayerParameter& definition, const ModelOptions& options) {
  return definition.bottom().empty() || find_registered(definition, options) == nullptr ? nullptr : &kCustomType;
}

}  // namespace netc::caffe

namespace netc {

std::string LayerDefinition::text(const std::string& field, const std::string& otherwise) const {
  const auto found = fields.find(field);
  return found == fields.end() || found->second.empty() ? otherwise : found->second.back();
}

double LayerDefinition::number(const std::string& field, double otherwise) const {
  if (!fields.contains(field)) return otherwise;
  const std::string value = text(field);
  if (value == "true" || value == "True") return 1;
  if (value == "false" || value == "False") return 0;
  std::istringstream digits(value.ends_with('f') ? value.substr(0, value.size() - 1) : value);
  digits.imbue(std::locale::classic());
  double result = 0;
  require(digits >> result && digits.eof(), "its {} is '{}'; make it a number", field, value);
  return result;
}

}  // namespace netc
