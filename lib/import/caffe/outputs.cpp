#include "caffe/lowering.h"

#include <unordered_map>

namespace netc::caffe {
namespace {

// What last happened to a blob. The outputs are those of the first kind that the net has.
enum class Fate { kUnread, kSilenced, kUnreadLabel, kRead };

}  // namespace

std::vector<std::string_view> default_outputs(const Net& net, const std::vector<std::string_view>& blobs) {
  std::unordered_map<std::string_view, Fate> fates;
  for (const NetLayer& layer : net.layers) {
    const pb::LayerParameter& definition = layer.definition;
    for (const std::string& bottom : definition.bottom()) {
      Fate& fate = fates[bottom];
      fate = definition.top().empty() && fate <= Fate::kSilenced ? Fate::kSilenced : Fate::kRead;
    }
    // A data layer must have its labels, though a deployed net has no use for them.
    const bool has_labels =
        definition.bottom().empty() && definition.type() != "Input" && definition.type() != "DummyData";
    for (int i = 0; i < definition.top_size(); ++i)
      fates[definition.top(i)] = has_labels && i > 0 ? Fate::kUnreadLabel : Fate::kUnread;
  }
  std::vector<std::string_view> outputs;
  for (const Fate wanted : {Fate::kUnread, Fate::kSilenced}) {
    std::ranges::copy_if(blobs, std::back_inserter(outputs),
                         [&](std::string_view blob) { return fates[blob] == wanted; });
    if (!outputs.empty()) break;
  }
  return outputs;
}

}  // namespace netc::caffe
