#include "dnn/sizes.h"

#include <map>

#include "api/model_data.h"
#include "dnn/outputs.h"
#include "graph/cost.h"

namespace netc::dnn_core {
namespace {

// As OpenCV counts the layers that have weights to multiply by. Any other has one for each value that it writes.
Index flops_of(const ListedLayer& layer, Index multiply_adds, const std::vector<Shape>& tops) {
  if (layer.type == "InnerProduct") return 3 * multiply_adds;
  Index flops = 2 * multiply_adds;
  for (const Shape& top : tops) flops += layer.type == "Deconvolution" ? 0 : element_count(top);
  return flops;
}

}  // namespace

std::vector<LayerSizes> measure_layers(const ModelFiles& files, const Layers& layers, ModelOptions options) {
  for (const ListedLayer& layer : layers.listed) {
    if (layer.source.type != kBeforeHead)
      options.outputs.insert(options.outputs.end(), layer.tops.begin(), layer.tops.end());
  }
  options.fuse = layers.lists_only_outputs;
  const ModelData model = ModelData::outline(files, options);
  const Graph& graph = model.graph();
  std::vector<Index> work(layers.listed.size());
  for (const Node& node : graph.nodes) {
    if (!node.layers.empty())
      work[layers.id_of_source(graph.layers[node.layers[0]].name)] += multiply_adds(graph, node);
  }

  const std::vector<Shape> inputs = declared_shapes(model.inputs());
  const Index images = inputs.empty() || inputs[0].empty() ? 1 : inputs[0][0];
  std::map<std::string, Shape> shapes;
  for (const InputInfo& input : model.inputs()) shapes[input.name] = input.shape;
  std::vector<LayerSizes> sizes{{inputs, inputs, 0}};
  auto output = model.outputs().begin();
  for (std::size_t id = 1; id < layers.listed.size(); ++id) {
    const ListedLayer& layer = layers.listed[id];
    LayerSizes& own = sizes.emplace_back();
    for (const std::string& bottom : layer.bottoms)  // Only an input is nobody's top.
      own.bottoms.push_back(shapes[shapes.contains(bottom) ? bottom : bottom.substr(0, bottom.rfind('@'))]);
    const OutputForm form(layer.source);
    for (const std::string& top : layer.tops) {
      own.tops.push_back(layer.source.type == kBeforeHead ? form.shape(shapes[top], images)
                                                          : shapes[top] = form.shape(output++->shape, images));
    }
    own.flops = flops_of(layer, work[id], own.tops);
  }
  return sizes;
}

}  // namespace netc::dnn_core
