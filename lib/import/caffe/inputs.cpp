#include "caffe/lowering.h"

#include <set>

#include "caffe/layer.h"

namespace netc::caffe {
namespace {

std::optional<Shape> image_shape(const pb::LayerParameter& layer) {
  const pb::TransformationParameter& transform = layer.transform_param();
  if (layer.type() == "MemoryData") {
    const pb::MemoryDataParameter& p = layer.memory_data_param();
    return Shape{p.batch_size(), p.channels(), p.height(), p.width()};
  }
  if (layer.type() == "ImageData") {
    const pb::ImageDataParameter& p = layer.image_data_param();
    const Index crop = transform.has_crop_size() ? transform.crop_size() : p.crop_size();
    return Shape{p.batch_size(), p.is_color() ? 3 : 1, crop > 0 ? crop : p.new_height(),
                 crop > 0 ? crop : p.new_width()};
  }
  return {};  // Only the data set knows.
}

bool has_one_label_an_item(const std::string& type) {
  return type == "Data" || type == "ImageData" || type == "MemoryData" || type == "WindowData";
}

}  // namespace

std::vector<DeclaredInput> net_inputs(const Net& net) {
  const pb::NetParameter& header = net.header;
  std::set<std::string_view> redeclared;
  for (const NetLayer& layer : net.layers) {
    if (layer.definition.bottom().empty())
      redeclared.insert(layer.definition.top().begin(), layer.definition.top().end());
  }
  // Sizes that do not add up cannot be dealt out, so the inputs then have none.
  const bool has_shapes = header.input_shape_size() == header.input_size() && header.input_dim().empty();
  const bool has_dims = header.input_dim_size() == 4 * header.input_size() && header.input_shape().empty();
  std::vector<DeclaredInput> inputs;
  for (int i = 0; i < header.input_size(); ++i) {
    DeclaredInput input{header.input(i)};
    if (has_shapes) input.shape = to_shape(header.input_shape(i).dim());
    if (has_dims) input.shape.emplace(header.input_dim().begin() + 4 * i, header.input_dim().begin() + 4 * (i + 1));
    if (input.shape || !redeclared.contains(input.name)) inputs.push_back(std::move(input));
  }
  return inputs;
}

std::vector<DeclaredInput> layer_inputs(const pb::LayerParameter& layer, const ModelOptions& options) {
  std::vector<DeclaredInput> inputs;
  for (const std::string& top : layer.top()) inputs.push_back({top});
  const auto& shapes = layer.input_param().shape();
  if (inputs.empty()) return inputs;
  if (layer.type() == "Input" || (!shapes.empty() && !image_shape(layer) && shapes.size() == layer.top_size())) {
    require(shapes.size() <= 1 || shapes.size() == layer.top_size(),
            "it has {} shapes for {} tops; give one, or one for each", shapes.size(), layer.top_size());
    for (int i = 0; i < layer.top_size() && !shapes.empty(); ++i)
      inputs[i].shape = to_shape(shapes[std::min(i, shapes.size() - 1)].dim());
    return inputs;
  }
  const auto given = options.input_shapes.find(layer.top(0));
  const std::optional<Shape>& images = inputs[0].shape =
      given == options.input_shapes.end() ? image_shape(layer) : given->second;
  if (inputs.size() > 1 && images && !images->empty() && has_one_label_an_item(layer.type()))
    inputs[1].shape = Shape{images->front()};
  return inputs;
}

}  // namespace netc::caffe
