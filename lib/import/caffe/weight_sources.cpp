#include "caffe/weight_sources.h"

#include <algorithm>

#include "data/npy.h"
#include "importer/messages.h"

namespace netc::caffe {

WeightSources::WeightSources(const Net& net, const Caffemodel* model, const ModelOptions& options)
    : net_(net), model_(model), layers_(net.layers.size()) {
  std::vector<std::string_view> names;
  for (LayerId id = 0; id < std::ssize(net.layers); ++id) {
    const pb::LayerParameter& definition = net.layers[id].definition;
    first_by_name_.emplace(names.emplace_back(definition.name()), id);
    for (const pb::BlobProto& blob : definition.blobs()) {
      within(net.locate(net.layers[id]),
             [&] { layers_[id].written.emplace_back(written_bytes_.emplace_back(blob.SerializeAsString()), false); });
    }
  }
  LayerBlobs given = options.blobs;
  for (const auto& [name, paths] : options.set_weights) {
    if (options.blobs.contains(name)) continue;
    for (const auto& path : paths) given[name].push_back(read_npy(path));
  }
  for (const auto& [name, tensors] : given) {
    const auto layer = first_by_name_.find(name);
    if (layer == first_by_name_.end()) {
      throw Error(ErrorKind::kModel,
                  diagnose("{} names the layer '{}', which the net lacks; did you mean '{}'?", Option::kSetWeights,
                           name, nearest(name, names)),
                  {net.file});
    }
    layers_[layer->second].set = tensors;
  }
  for (const StoredLayer& stored : model == nullptr ? std::span<const StoredLayer>() : model->layers()) {
    if (const auto layer = first_by_name_.find(stored.name); layer != first_by_name_.end()) {
      layers_[layer->second].stored = &stored;
      continue;
    }
    std::vector<Shape> shapes = map_each(stored.blobs, [&](const StoredBlob& blob) { return squeezed(blob.shape()); });
    unused_.push_back(stored.name);
    unused_by_shapes_[shapes].push_back(stored.name);
  }
  for (LayerId id = 0; id < std::ssize(net.layers); ++id) {
    for (BlobId blob{id, 0}; blob.index < net.layers[id].definition.param_size(); ++blob.index) {
      if (shared_name(blob).empty()) continue;
      BlobId& winner = winners_.emplace(shared_name(blob), blob).first->second;
      if (precedence(blob) > precedence(winner)) winner = blob;
    }
  }
}

std::span<const StoredBlob> WeightSources::blobs(LayerId layer) const {
  return is_stored(layer) ? layers_[layer].stored->blobs : layers_[layer].written;
}

bool WeightSources::is_first_of_its_name(LayerId layer) const {
  return first_by_name_.at(net_.layers[layer].definition.name()) == layer;
}

std::string_view WeightSources::shared_name(BlobId blob) const {
  const auto& specs = net_.layers[blob.layer].definition.param();
  return blob.index < specs.size() ? specs[static_cast<int>(blob.index)].name() : std::string_view();
}

std::optional<BlobId> WeightSources::holder(BlobId blob) const {
  if (!shared_name(blob).empty()) blob = winners_.at(shared_name(blob));
  return precedence(blob) < 0 ? std::nullopt : std::optional(blob);
}

std::vector<Tensor> WeightSources::read_all(LayerId layer) const {
  std::vector<Tensor> tensors;
  while (const std::optional<BlobId> held = holder({layer, std::ssize(tensors)})) {
    const std::span<const Tensor> set = set_weights(held->layer);
    if (held->index < std::ssize(set)) {
      tensors.push_back(copy_of(set[held->index]));
    } else {
      const StoredBlob& blob = blobs(held->layer)[held->index];
      tensors.push_back(blob.read(blob.shape()));
    }
  }
  return tensors;
}

const std::vector<std::string_view>& WeightSources::unused_with(const std::vector<Shape>& shapes) const {
  static const std::vector<std::string_view> none;
  std::vector<Shape> key(shapes.size());
  std::ranges::transform(shapes, key.begin(), squeezed);
  const auto found = unused_by_shapes_.find(key);
  return found == unused_by_shapes_.end() ? none : found->second;
}

Index WeightSources::precedence(BlobId blob) const {
  if (blob.index < std::ssize(set_weights(blob.layer))) return std::numeric_limits<Index>::max();
  if (blob.index >= std::ssize(blobs(blob.layer))) return -1;
  return is_stored(blob.layer) ? 1 + (layers_[blob.layer].stored - model_->layers().data()) : 0;
}

Shape squeezed(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

}  // namespace netc::caffe
