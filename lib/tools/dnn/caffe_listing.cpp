#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "dnn/listing.h"

namespace netc::dnn_core {
namespace {

// Follows the writes to each blob, since OpenCV gives a layer's top as it is before later work in place.
class BlobVersions {
 public:
  BlobVersions(std::span<const SourceLayer> sources, const Names& inputs) {
    for (const SourceLayer& source : sources) {
      for (const std::string& blob : source.outputs) writes_[blob] = 0;
    }
    write(inputs);
  }

  void write(const Names& blobs) {
    for (const std::string& blob : blobs) ++writes_[blob];
  }

  Names values(const Names& blobs) const {
    Names names;
    for (const std::string& blob : blobs) {
      const auto known = writes_.find(blob);
      std::string name = fmt::format("{}@{}", blob, known == writes_.end() ? 0 : std::max(known->second - 1, 0));
      while (writes_.contains(name)) name.insert(blob.size() + 1, "0");  // The library would take that blob.
      names.push_back(name);
    }
    return names;
  }

 private:
  std::map<std::string, int> writes_;
};

void add_parts(const ListedLayer& layer, std::vector<ListedLayer>& list) {
  const SourceLayer& source = layer.source;
  if (source.type == "Convolution" && !source.outputs.empty()) {  // One for each top, and named after that.
    for (std::size_t i = 0; i < std::min(layer.bottoms.size(), layer.tops.size()); ++i)
      list.push_back({source.outputs[i], layer.type, source, {layer.bottoms[i]}, {layer.tops[i]}, layer.has_weights});
    return;
  }
  if (source.type == "Axpy") list.push_back({layer.name + "/scale", "Scale", source});
  if (source.type == "BatchNorm" && !parameter(source, "/batch_norm_param/use_global_stats", true))
    list.push_back({layer.name + "/mvn", "MVN", source});
  list.push_back(layer);
}

}  // namespace

std::vector<ListedLayer> list_caffe_layers(std::span<const SourceLayer> sources, const Names& inputs) {
  std::vector<ListedLayer> list;
  BlobVersions blobs(sources, inputs);
  std::map<std::string, int> uses;
  for (const SourceLayer& source : sources) {
    const int repeats = uses[source.name]++;
    if (source.inputs.empty() && source.type != "DummyData" && source.type != "Parameter") continue;  // Only inputs.
    ListedLayer layer{source.name, source.type, source, blobs.values(source.inputs), {}, repeats == 0};
    blobs.write(source.outputs);
    layer.tops = blobs.values(source.outputs);
    if (repeats > 0) layer.name += fmt::format("_{}", repeats);
    if (source.type == "Axpy") layer.type = "Eltwise";
    if (source.type == "ConvolutionDepthwise") layer.type = "Convolution";
    add_parts(layer, list);
  }
  return list;
}

}  // namespace netc::dnn_core
