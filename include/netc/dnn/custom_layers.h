#pragma once

#include <opencv2/dnn/layer.details.hpp>
#include <sstream>

#include "netc/dnn/mats.h"

namespace netc {
namespace dnn_core {

template <class Number>
bool read_numbers(const std::vector<std::string>& texts, std::vector<Number>& numbers) {
  for (const std::string& text : texts) {
    std::istringstream digits(text == "true" ? "1" : text == "false" ? "0" : text);
    digits.imbue(std::locale::classic());
    Number number = 0;
    if (!(digits >> number) || !digits.eof()) return false;
    numbers.push_back(number);
  }
  return true;
}

inline cv::dnn::LayerParams to_params(const LayerRecipe& recipe) {
  using cv::dnn::DictValue;
  cv::dnn::LayerParams params;
  params.name = recipe.name;
  params.type = recipe.type;
  params.blobs = to_mats(recipe.blobs);
  for (const auto& field : recipe.fields) {
    const int count = static_cast<int>(field.second.size());
    std::vector<std::int64_t> integers;
    std::vector<double> reals;
    params.set(field.first, read_numbers(field.second, integers) ? DictValue::arrayInt(integers.begin(), count)
                            : read_numbers(field.second, reals)  ? DictValue::arrayReal(reals.begin(), count)
                                                                 : DictValue::arrayString(field.second.begin(), count));
  }
  return params;
}

// Calls a program's layer as OpenCV would.
class MatLayer {
 public:
  MatLayer(cv::Ptr<cv::dnn::Layer> layer, std::int64_t tops) : layer_(std::move(layer)), tops_(tops) {}

  std::vector<Shape> shapes(const std::vector<Shape>& bottoms) {
    std::vector<MatShape> outputs;
    scratch_shapes_.clear();
    layer_->getMemoryShapes(to_mat_shapes(bottoms), static_cast<int>(tops_), outputs, scratch_shapes_);
    is_final_ = false;
    outputs.resize(std::min(outputs.size(), static_cast<std::size_t>(tops_)));
    return from_mat_shapes(outputs);
  }

  void forward(const std::vector<Array>& bottoms, const std::vector<Array>& tops) {
    const std::vector<cv::Mat> inputs = to_mats(bottoms);
    std::vector<cv::Mat> outputs = to_mats(tops);
    if (!is_final_) {
      scratch_.clear();
      for (const MatShape& shape : scratch_shapes_) scratch_.emplace_back(shape, CV_32F, cv::Scalar());
      layer_->finalize(cv::_InputArray(inputs), cv::_OutputArray(outputs));
      is_final_ = true;
    }
    layer_->forward(cv::_InputArray(inputs), cv::_OutputArray(outputs), cv::_OutputArray(scratch_));
    for (std::size_t i = 0; i < tops.size(); ++i) {
      const cv::Mat top = view_of(tops[i]);
      CV_Assert(outputs.at(i).size == top.size && outputs[i].type() == CV_32F);
      outputs[i].copyTo(top);
    }
  }

 private:
  cv::Ptr<cv::dnn::Layer> layer_;
  std::int64_t tops_;
  std::vector<MatShape> scratch_shapes_;
  std::vector<cv::Mat> scratch_;
  bool is_final_ = false;
};

}  // namespace dnn_core

// NOLINTBEGIN(readability-identifier-naming): the names are OpenCV's.
namespace dnn {

// It serves OpenCV's nets too.
struct LayerFactory {
  using Constructor = cv::dnn::LayerFactory::Constructor;

  static void registerLayer(const cv::String& type, Constructor construct) {
    cv::dnn::LayerFactory::registerLayer(type, construct);
    dnn_core::register_layer(type, [construct](const dnn_core::LayerRecipe& recipe) -> dnn_core::LayerCalls {
      using Arrays = std::vector<dnn_core::Array>;
      cv::dnn::LayerParams params = dnn_core::to_params(recipe);
      const auto layer = std::make_shared<dnn_core::MatLayer>(construct(params), recipe.tops);
      return {[layer](const std::vector<dnn_core::Shape>& bottoms) { return layer->shapes(bottoms); },
              [layer](const Arrays& bottoms, const Arrays& tops) { layer->forward(bottoms, tops); }};
    });
  }

  static void unregisterLayer(const cv::String& type) {
    cv::dnn::LayerFactory::unregisterLayer(type);
    dnn_core::unregister_layer(type);
  }
};

}  // namespace dnn
}  // namespace netc
// NOLINTEND(readability-identifier-naming)

// OpenCV's own would leave our nets without the layer.
#undef CV_DNN_REGISTER_LAYER_FUNC
#undef CV_DNN_REGISTER_LAYER_CLASS
#undef CV_DNN_REGISTER_LAYER_FUNC_STATIC
#undef CV_DNN_REGISTER_LAYER_CLASS_STATIC
#define CV_DNN_REGISTER_LAYER_FUNC(type, function) netc::dnn::LayerFactory::registerLayer(#type, function);
#define CV_DNN_REGISTER_LAYER_CLASS(type, Class) \
  CV_DNN_REGISTER_LAYER_FUNC(type, cv::dnn::details::_layerDynamicRegisterer<Class>)
#define CV_DNN_REGISTER_LAYER_FUNC_STATIC(type, function) \
  static const bool netc_has_layer_##type = (netc::dnn::LayerFactory::registerLayer(#type, function), true);
#define CV_DNN_REGISTER_LAYER_CLASS_STATIC(type, Class) \
  CV_DNN_REGISTER_LAYER_FUNC_STATIC(                    \
      type, [](cv::dnn::LayerParams& params) { return cv::Ptr<cv::dnn::Layer>(new Class(params)); })
