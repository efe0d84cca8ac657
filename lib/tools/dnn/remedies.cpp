#include "dnn/remedies.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace netc::dnn_core {
namespace {

std::string remedy_for(Option option, const Caller& caller) {
  switch (option) {
    case Option::kInputShape: {
      std::vector<std::string> shapes;
      for (const Shape& shape : caller.inputs)
        shapes.push_back(shape.empty() ? "nothing" : fmt::format("({})", fmt::join(shape, ", ")));
      if (shapes.empty()) return "give each input a size";
      return fmt::format("the inputs got {}, so check those sizes; blobFromImage makes an image N x C x H x W",
                         fmt::join(shapes, " and "));
    }
    case Option::kLayerAlias:
      return fmt::format("give {} a class for it, or ask forward for a layer before it", caller.registrar);
    case Option::kOutputs:
      return "ask forward for a layer before it";
    case Option::kSetWeights:
      return "give readNetFromCaffe a caffemodel that has them, or assign the layer's blobs";
    case Option::kRandomWeights:
      return "give readNetFromDarknet its .weights file, or assign the layers' blobs";
    case Option::kNoFuse:
      return "call enableFusion(false)";
    default:
      return {};
  }
}

}  // namespace

Error in_opencv_terms(const Error& error, const Caller& caller) {
  Diagnostic found = error.diagnostic();
  if (const std::optional<Option> option = found.option()) {
    const std::string remedy = remedy_for(*option, caller);
    found.remedy = remedy.empty() ? Text() : Text(remedy);
  }
  found.cause = found.cause.spell([](const OptionUse& use) {
    return std::string(use.option == Option::kOutputs      ? "forward"
                       : use.option == Option::kInputShape ? "setInput"
                       : use.option == Option::kSetWeights ? "the program"
                                                           : "the default");
  });
  return {error.kind(), found};
}

}  // namespace netc::dnn_core
