#include "caffe/parts.h"

#include <algorithm>
#include <unordered_set>

#include "caffe/draft.h"

namespace netc::caffe {
namespace {

// Weights are given by a layer's name, so each needs one of its own.
void rename_namesakes(Net& net) {
  std::unordered_set<std::string> names;
  for (std::size_t id = 0; id < net.layers.size(); ++id) {
    pb::LayerParameter& definition = net.layers[id].definition;
    while (!names.insert(definition.name()).second) definition.set_name(fmt::format("{} #{}", definition.name(), id));
  }
}

void sketch_weights(Draft& draft, LayerId id, bool wants_values, LayerSketch& layer) {
  if (!layer.is_supported) {
    layer.has_weights = true;
    layer.blobs = wants_values ? draft.sources.read_all(id)
                               : map_each(draft.sources.blobs(id),
                                          [](const StoredBlob& blob) { return Tensor::shape_only(blob.shape()); });
    return;
  }
  layer.has_weights = !draft.weights.match(id, true);
  layer.blobs = draft.weights.as_in_caffe(id, wants_values);
}

}  // namespace

Net PartImporter::read_net(const ModelFiles& files, const std::optional<Caffemodel>& model,
                           const ModelOptions& options) const {
  return part_of(CaffeImporter::read_net(files, model, options));
}

Net PartImporter::part_of(Net net) const {
  rename_namesakes(net);
  if (!kept_) return net;
  net.header.clear_input();
  for (LayerId id = 0; id < std::ssize(net.layers); ++id) {
    pb::LayerParameter& definition = net.layers[id].definition;
    if (!std::ranges::binary_search(*kept_, id)) {
      definition.clear_bottom();
      definition.clear_top();
    }
    definition.clear_loss_weight();
    definition.add_loss_weight(0);
  }
  return net;
}

Sketch PartImporter::sketch(const ModelFiles& files, const ModelOptions& options,
                            std::span<const LayerId> valued) const {
  std::optional<Caffemodel> model;
  if (!files.weights.empty()) model.emplace(files.weights, files.held);
  Net whole = CaffeImporter::read_net(files, model, options);
  const auto names = map_each(whole.layers, [](const NetLayer& layer) { return layer.definition.name(); });
  const Net net = part_of(std::move(whole));
  Draft draft(net, model, options, false);
  if (draft.tasks.empty()) throw Error(draft.errors.front());

  Sketch sketch{.forces_backward = net.header.force_backward()};
  for (LayerId id = 0; id < std::ssize(net.layers); ++id) {
    LayerSketch& layer =
        sketch.layers.emplace_back(LayerSketch{draft.graph.layers[id], names[id], draft.tasks[id].is_lowered});
    within(draft.locate(id), [&] { sketch_weights(draft, id, std::ranges::binary_search(valued, id), layer); });
  }
  for (const Port& port : draft.graph.inputs) sketch.inputs.emplace_back(port.name, draft.graph.shape(port.value));
  for (const Port& port : draft.graph.outputs) sketch.outputs.emplace(port.name, draft.graph.shape(port.value));
  return sketch;
}

void PartImporter::save(const ModelFiles& files, const ModelOptions& options,
                        const std::vector<std::vector<Tensor>>& blobs, const std::filesystem::path& path) const {
  std::optional<Caffemodel> model;
  if (files.net.empty()) model.emplace(files.weights, files.held);
  Net net = CaffeImporter::read_net(files, model, options);
  for (std::size_t id = 0; id < net.layers.size(); ++id) {
    pb::LayerParameter& layer = *net.header.add_layer() = std::move(net.layers[id].definition);
    layer.clear_blobs();
    for (const Tensor& values : blobs.at(id)) {
      pb::BlobProto& blob = *layer.add_blobs();
      blob.mutable_shape()->mutable_dim()->Add(values.shape().begin(), values.shape().end());
      blob.mutable_data()->Add(values.values().begin(), values.values().end());
    }
  }
  if (net.header.ByteSizeLong() > std::numeric_limits<std::int32_t>::max())
    throw Error(ErrorKind::kFile, "a caffemodel must be under 2 GiB; save a part of the net", {path});
  write_file(path, net.header.SerializeAsString());
}

}  // namespace netc::caffe
