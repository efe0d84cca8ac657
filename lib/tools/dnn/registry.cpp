#include "dnn/registry.h"

#include <algorithm>
#include <mutex>

#include "dnn/arrays.h"
#include "graph/ports.h"

namespace netc::dnn_core {
namespace {

std::mutex registry_mutex;

// A program may register a layer before its main starts.
std::map<std::string, std::vector<CustomLayerType>>& registry() {
  static std::map<std::string, std::vector<CustomLayerType>> by_type;
  return by_type;
}

LayerDefinition as_opencv_gives(LayerDefinition layer) {
  for (auto& [path, values] : std::exchange(layer.fields, {})) {
    if (path.substr(0, path.find('.')).ends_with("_param"))
      layer.fields[path.substr(path.rfind('.') + 1)] = std::move(values);
  }
  for (Tensor& blob : layer.blobs) blob = blob.reshaped(as_mat(blob.shape()));
  return layer;
}

// Such a layer is written for one caller, and keeps what it works out from the shapes. The library does not ask for
// those again when a size comes back.
class OneCaller {
 public:
  explicit OneCaller(CustomLayer layer) : layer_(std::move(layer)) {}

  std::vector<Shape> shapes(std::span<const Shape> bottoms) {
    const std::scoped_lock lock(mutex_);
    latest_.assign(bottoms.begin(), bottoms.end());
    return layer_.shapes(bottoms);
  }

  void forward(std::span<const Tensor> bottoms, std::span<Tensor> tops) {
    const std::scoped_lock lock(mutex_);
    if (const std::vector<Shape> given = shapes_of(bottoms); given != latest_) shapes(given);
    layer_.forward(bottoms, tops);
  }

 private:
  CustomLayer layer_;
  std::recursive_mutex mutex_;
  std::vector<Shape> latest_;
};

std::vector<Array> to_arrays(std::span<const Tensor> tensors) {
  std::vector<Array> arrays(tensors.size());
  std::ranges::transform(tensors, arrays.begin(), to_array);
  return arrays;
}

}  // namespace

void register_layer_type(const std::string& type, CustomLayerType make) {
  const std::scoped_lock lock(registry_mutex);
  registry()[type].emplace_back([make = std::move(make)](const LayerDefinition& definition) {
    const auto layer = std::make_shared<OneCaller>(make(as_opencv_gives(definition)));
    return CustomLayer{std::bind_front(&OneCaller::shapes, layer), std::bind_front(&OneCaller::forward, layer)};
  });
}

void register_layer(const std::string& type, const LayerMaker& make) {
  register_layer_type(type, [make](const LayerDefinition& layer) {
    const LayerCalls calls = make({layer.name, layer.type, layer.tops, layer.fields, to_arrays(layer.blobs)});
    return CustomLayer{[calls](std::span<const Shape> bottoms) {
                         return calls.shapes({bottoms.begin(), bottoms.end()});
                       },
                       [calls](std::span<const Tensor> bottoms, std::span<Tensor> tops) {
                         calls.forward(to_arrays(bottoms), to_arrays(tops));
                       }};
  });
}

void unregister_layer(const std::string& type) {
  CustomLayerType removed;  // It is destroyed without the lock, since that may run the program's code.
  const std::scoped_lock lock(registry_mutex);
  if (registry()[type].empty()) return;
  removed = std::move(registry()[type].back());
  registry()[type].pop_back();
}

std::map<std::string, CustomLayerType> registered_layers() {
  const std::scoped_lock lock(registry_mutex);
  std::map<std::string, CustomLayerType> latest;
  for (const auto& [type, makers] : registry()) {
    if (!makers.empty()) latest[type] = makers.back();
  }
  return latest;
}

}  // namespace netc::dnn_core
