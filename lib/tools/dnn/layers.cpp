#include "dnn/layers.h"

#include <algorithm>
#include <set>

#include "api/model_data.h"

namespace netc::dnn_core {

Layers::Layers(const ModelFiles& files)
    : lists_only_outputs(format_of(files).weights_extension.empty() && !format_of(files).is_benchmark) {
  listed = lists_only_outputs ? read_outputs(files) : read_layers(files);
  listed.insert(listed.begin(), {.name = "_input", .source = {.name = "_input", .outputs = inputs}});
  for (int id = 0; id < std::ssize(listed); ++id) {
    const ListedLayer& layer = listed[id];
    names.push_back({layer.name, layer.type, layer.source.outputs});
    ids_.try_emplace(layer.name, id);
    if (layer.has_weights) source_ids_[layer.source.name] = id;
  }
  ids_.insert(source_ids_.begin(), source_ids_.end());
  find_unconnected();
}

std::vector<ListedLayer> Layers::read_layers(const ModelFiles& files) {
  const Survey net = importer_of(files)->survey(files, {});
  for (const InputInfo& input : net.inputs) inputs.push_back(input.name);
  input_shapes = declared_shapes(net.inputs);
  fixed_axes.resize(inputs.size());
  return format_of(files).name == "Darknet" ? list_darknet_layers(net.layers) : list_caffe_layers(net.layers, inputs);
}

std::vector<ListedLayer> Layers::read_outputs(const ModelFiles& files) {
  const ModelData model = ModelData::outline(files);
  for (const Port& input : model.graph().inputs) {
    inputs.push_back(input.name);
    fixed_axes.push_back(input.fixed_axes);
  }
  input_shapes = declared_shapes(model.inputs());
  std::vector<ListedLayer> outputs;
  for (const OutputInfo& output : model.outputs())
    outputs.push_back({output.name, "Identity", {.name = output.name, .outputs = {output.name}}, {}, {output.name}});
  return outputs;
}

void Layers::find_unconnected() {
  std::set<std::string> read;
  for (const ListedLayer& layer : listed) read.insert(layer.bottoms.begin(), layer.bottoms.end());
  for (int id = 0; id < std::ssize(listed); ++id) {
    const ListedLayer& layer = listed[id];
    const bool is_read = std::ranges::any_of(layer.tops, [&](const std::string& top) { return read.contains(top); });
    if (!is_read && !(layer.bottoms.empty() && layer.tops.empty())) unconnected.push_back(id);
  }
  if (lists_only_outputs) std::ranges::sort(unconnected, {}, [&](int id) { return listed[id].name; });  // As OpenCV 4.
}

const ListedLayer& Layers::at(int id) const {
  if (id < 0 || id >= std::ssize(listed))
    fail(ErrorKind::kUsage, "the net has no layer {}; getLayerNames() lists them", id);
  return listed[id];
}

int Layers::id_of(const std::string& name) const {
  const auto known = ids_.find(name);
  return known == ids_.end() ? -1 : known->second;
}

int Layers::id_of_source(const std::string& name) const {
  if (lists_only_outputs) return std::ssize(listed) - 1;
  const auto known = source_ids_.find(name);
  return known == source_ids_.end() ? 0 : known->second;
}

std::vector<Top> Layers::tops(const std::string& name) const {
  const int id = name.empty() ? std::ssize(listed) - 1 : id_of(name);
  if (id < 0) {
    if (lists_only_outputs) return {{name, &listed[0].source}};  // The library knows its tensors' names.
    for (auto layer = listed.rbegin(); layer != listed.rend(); ++layer) {
      for (const std::string& top : layer->tops) {
        if (top.substr(0, top.rfind('@')) == name) return {{top, &layer->source}};
      }
    }
    fail(ErrorKind::kUsage, "the net has no layer '{}'; getLayerNames() lists them", name);
  }
  const ListedLayer& layer = listed[id];
  std::vector<Top> found;
  for (const std::string& value : layer.tops.empty() ? layer.bottoms : layer.tops)  // A Silence passes its bottoms on.
    found.push_back({value, &layer.source});
  if (found.empty())
    fail(ErrorKind::kUsage, "the layer '{}' has no value of its own; ask for the next one", layer.name);
  return found;
}

}  // namespace netc::dnn_core
