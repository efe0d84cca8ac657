#include <algorithm>
#include <map>
#include <set>

#include "graph/cost.h"
#include "inspect/inspect.h"

namespace netc {
namespace {

// Fusion makes new weights, which are no layer's own blobs any more.
void count_work(const Graph& graph, bool fused, std::vector<LayerFacts>& layers) {
  std::vector<bool> counted(graph.values.size());
  for (const Node& node : graph.nodes) {
    if (node.layers.empty()) continue;
    LayerFacts& main = layers[node.layers.front()];
    main.multiply_adds += multiply_adds(graph, node);
    for (const LayerId layer : node.layers) layers[layer].shapes = graph.shapes(node.outputs);
    for (const ValueId id : node.inputs) {
      const Value& value = graph.values[id];
      if (!value.constant || counted[id] || (!value.origin && !fused)) continue;
      counted[id] = true;
      main.parameters += element_count(value.shape);
    }
  }
}

std::vector<bool> find_needed(const Graph& graph) {
  std::set<std::string_view> wanted;
  for (const Port& output : graph.outputs) wanted.insert(output.name);
  std::vector<bool> needed(graph.layers.size());
  for (std::size_t i = needed.size(); i-- > 0;) {
    for (const std::string& blob : graph.layers[i].outputs) needed[i] = wanted.erase(blob) > 0 || needed[i];
    if (needed[i]) wanted.insert(graph.layers[i].inputs.begin(), graph.layers[i].inputs.end());
  }
  return needed;
}

// A layer without an operation gives inputs, or passes its first blob on. One with several outputs may have ended in
// an operation that gives only some of them.
void pass_shapes_on(const Graph& graph, std::vector<LayerFacts>& layers) {
  const std::vector<bool> needed = find_needed(graph);
  std::map<std::string_view, Shape> blobs;
  for (const Port& input : graph.inputs) blobs[input.name] = graph.shape(input.value);
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const SourceLayer& layer = graph.layers[i];
    std::vector<Shape>& shapes = layers[i].shapes;
    if (shapes.empty() && needed[i]) {
      for (const std::string& output : layer.outputs) {
        const auto known = blobs.find(layer.inputs.empty() ? output : layer.inputs.front());
        if (known != blobs.end() && element_count(known->second) > 0) shapes.push_back(known->second);
      }
    }
    shapes.resize(std::min(shapes.size(), layer.outputs.size()));
    for (std::size_t top = 0; top < shapes.size(); ++top) blobs[layer.outputs[top]] = shapes[top];
  }
}

}  // namespace

ModelFacts gather_facts(const ModelFiles& files, ModelOptions options) {
  const bool from_caffe = !format_of(files).is_converted;
  const bool fuse = from_caffe && std::exchange(options.fuse, false);
  ModelData model = ModelData::outline(files, options);
  const Graph& graph = model.graph();
  std::vector<LayerFacts> layers(graph.layers.size());
  count_work(graph, !from_caffe && model.provenance().fused, layers);
  pass_shapes_on(graph, layers);

  if (fuse) model.fuse();
  for (const Node& node : graph.nodes) {
    for (const LayerId layer : node.layers) layers[layer].fused_into = node.layers.front();
    if (!node.layers.empty()) layers[node.layers.front()].runs = true;
  }
  ModelFacts facts{share(model), std::move(layers)};
  for (LayerFacts& layer : facts.layers) {
    if (layer.runs) layer.fused_into.reset();
    facts.parameters += layer.parameters;
    facts.multiply_adds += layer.multiply_adds;
  }
  facts.footprint = footprint_of(graph);
  return facts;
}

}  // namespace netc
