#include "caffe/layer_types.h"

#include <locale>
#include <map>

#include "caffe/import.h"

namespace netc::caffe {
namespace {

const std::map<std::string_view, const LayerType*>& layer_types() {
  static const auto types = [] {
    std::map<std::string_view, const LayerType*> all;
    for (const auto family : {activation_layers(), arithmetic_layers(), convolution_layers(), crop_layers(),
                              data_layers(), detection_layers(), loss_layers(), movement_layers(),
                              normalization_layers(), pooling_layers(), recurrent_layers(), region_layers()}) {
      for (const LayerType& type : family) all.emplace(type.name, &type);
    }
    return all;
  }();
  return types;
}

std::string plain_letters(std::string_view name) {
  std::string letters;
  for (const char letter : name) {
    if (letter != '_') letters.push_back(std::tolower(letter, std::locale::classic()));
  }
  return letters;
}

}  // namespace

const LayerType* find_layer_type(std::string_view name) {
  const auto found = layer_types().find(name);
  return found == layer_types().end() ? nullptr : found->second;
}

const LayerType* find_layer_type_loosely(std::string_view name) {
  static const auto types = [] {
    std::map<std::string, const LayerType*> by_letters;
    for (const auto& [spelling, type] : layer_types()) by_letters.emplace(plain_letters(spelling), type);
    return by_letters;
  }();
  const auto found = types.find(plain_letters(name));
  return found == types.end() ? nullptr : found->second;
}

std::vector<SupportedLayer> supported_layers() {
  std::vector<SupportedLayer> layers;
  for (const auto& [name, type] : layer_types()) layers.push_back({name, type->origin, type->remark});
  return layers;
}

}  // namespace netc::caffe
