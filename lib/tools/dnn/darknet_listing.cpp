#include <fmt/core.h>

#include <charconv>
#include <map>

#include "dnn/listing.h"

namespace netc::dnn_core {
namespace {

// By the start of the library's name for a layer, which is OpenCV's.
std::string type_of_stem(std::string_view stem) {
  static const std::map<std::string_view, std::string_view> types{
      {"avgpool", "Pooling"},   {"bn", "BatchNorm"},
      {"concat", "Concat"},     {"conv", "Convolution"},
      {"identity", "Identity"}, {"fullyConnected", "InnerProduct"},
      {"leaky", "ReLU"},        {"logistic", "Sigmoid"},
      {"mish", "Mish"},         {"pool", "Pooling"},
      {"relu", "ReLU"},         {"reorg", "Reorg"},
      {"sam", "Eltwise"},       {"scale_channels", "Scale"},
      {"shortcut", "Eltwise"},  {"slice", "Slice"},
      {"softmax", "Softmax"},   {"swish", "Swish"},
      {"tanh", "TanH"},         {"upsample", "Resize"}};
  const auto known = types.find(stem);
  return std::string(known == types.end() ? stem : known->second);
}

}  // namespace

std::vector<ListedLayer> list_darknet_layers(std::span<const SourceLayer> sources) {
  std::vector<ListedLayer> list;
  int number = 0;
  for (const SourceLayer& source : sources) {
    if (source.type == "net" || source.type == "nms") continue;
    const std::string_view name = source.name;
    const std::string_view stem = name.substr(0, name.rfind('_'));
    const std::string_view suffix = name.substr(name.rfind('_') + 1);
    if (std::from_chars(suffix.begin(), suffix.end(), number).ec != std::errc()) {
      ++number;
    } else if ((source.type == "activation" || source.type == "antialiasing") && stem != "identity") {
      --number;  // A part of a section has the next one's number.
    }
    if (is_head(source)) {
      const std::string permute = fmt::format("permute_{}", number);
      list.push_back({permute, "Permute", {.name = permute, .type = kBeforeHead}, source.inputs, {source.inputs[0]}});
    }
    list.push_back({source.name, is_head(source) ? "Region" : type_of_stem(stem), source, source.inputs, source.outputs,
                    true, true});
  }
  return list;
}

}  // namespace netc::dnn_core
