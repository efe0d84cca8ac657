#include "caffe/layer_details.h"

#include <nlohmann/json.hpp>

namespace netc::caffe {
namespace {

// Empty if it is not there. It is never copied, which would recurse as deep as a stored file nests it.
const Parameters& member(const Parameters& block, const char* name) {
  static const Parameters none = Parameters::object();
  return block.contains(name) ? block[name] : none;
}

ImageTransform read_transform(const Parameters& parameters) {
  ImageTransform result;
  // Older files have these fields in the source's own block.
  for (const char* name : {"data_param", "image_data_param", "window_data_param", "transform_param"}) {
    const Parameters& block = member(parameters, name);
    result.mean_values = block.value("mean_value", result.mean_values);
    result.mean_file = block.value("mean_file", result.mean_file);
    result.scale = block.value("scale", result.scale);
    result.crop_width = block.value("crop_w", block.value("crop_size", result.crop_width));
    result.crop_height = block.value("crop_h", block.value("crop_size", result.crop_height));
    const Parameters& resizing = member(block, "resize_param");  // SSD's.
    result.new_width = resizing.value("width", block.value("new_width", result.new_width));
    result.new_height = resizing.value("height", block.value("new_height", result.new_height));
    if (block.value("force_gray", false)) result.channels = 1;
    if (block.value("force_color", false) || result.mean_values.size() == 3) result.channels = 3;
  }
  result.reads_image_files = parameters.contains("image_data_param");
  return result;
}

}  // namespace

LayerDetails read_layer_details(const SourceLayer& layer, const Parameters& parameters) {
  LayerDetails details;
  // SSD's DetectionOutput holds a copy of the transform, in order to undo it.
  if (layer.inputs.empty() || layer.type == "DetectionOutput") {
    try {
      if (ImageTransform found = read_transform(parameters); found != ImageTransform{}) details.transform = found;
    } catch (const Parameters::exception&) {
      details.transform = {.is_malformed = true};
    }
  }
  for (const Parameters& weight : member(parameters, "loss_weight"))
    details.loss_weights.push_back(weight.is_number() ? weight.get<float>() : 0);
  if (details.loss_weights.empty() && layer.type.ends_with("Loss")) details.loss_weights = {1};
  for (const Parameters& blob : member(parameters, "param")) {
    const Parameters& name = member(blob, "name");
    details.shared_names.push_back(name.is_string() ? name.get<std::string>() : "");
  }
  // A benchmark's sections share the lowering, and have their keys where a layer has its blocks.
  for (const auto& [key, value] : parameters.items()) {
    if (key == "propagation") details.propagates = value != false;
    if (value.is_string()) details.algorithm_settings.emplace_back(key, value.get<std::string>());
  }
  return details;
}

}  // namespace netc::caffe
