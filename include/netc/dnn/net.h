#pragma once

#include <set>

#include "netc/dnn/mat_net.h"

// OpenCV 5 also wants the type of each input.
#if CV_VERSION_MAJOR < 5
#define NETC_TYPED(shapes) shapes
#else
#define NETC_TYPED(shapes) shapes, std::vector<int>((shapes).size(), CV_32F)
#endif

// NOLINTBEGIN(readability-identifier-naming): the names are OpenCV's.
namespace netc {
namespace dnn {

using cv::dnn::DictValue;
using cv::dnn::Layer;
using dnn_core::MatShape;

// As cv::dnn::Net: copies are the same net, and one thread uses it at a time. It may hold one of OpenCV's.
class Net {
 public:
  using Names = std::vector<cv::String>;
  using Shapes = std::vector<MatShape>;

  Net() = default;
  Net(const cv::dnn::Net& opencvs) : theirs_(opencvs) {}
  explicit Net(const dnn_core::Net& net) : ours_(std::make_shared<dnn_core::MatNet>(net)) {}

  bool empty() const { return ours_ ? layers().size() == 1 : theirs_.empty(); }

  void setInput(cv::InputArray blob, const cv::String& name = "", double scalefactor = 1, const cv::Scalar& mean = {}) {
    ours_ ? ours_->set_input(blob.getMat(), name, scalefactor, mean) : theirs_.setInput(blob, name, scalefactor, mean);
  }

  void setInputsNames(const Names& names) { ours_ ? void(ours_->input_names = names) : theirs_.setInputsNames(names); }

  cv::Mat forward(const cv::String& name = "") {
    return ours_ ? ours_->forward({name}, false)[0] : theirs_.forward(name);
  }

  // All tops of the layer.
  void forward(cv::OutputArrayOfArrays outputs, const cv::String& name = "") {
    ours_ ? give(ours_->forward({name}, true), outputs) : theirs_.forward(outputs, name);
  }

  // The first top of each.
  void forward(cv::OutputArrayOfArrays outputs, const Names& names) {
    ours_ ? give(ours_->forward(names, false), outputs) : theirs_.forward(outputs, names);
  }

  void forward(std::vector<std::vector<cv::Mat>>& outputs, const Names& names) {
    if (!ours_) return theirs_.forward(outputs, names);
    const std::vector<cv::Mat> tops = ours_->forward(names, true);
    outputs.clear();
    auto next = tops.begin();
    for (const cv::String& name : names) {
      const auto first = next;
      std::advance(next, ours_->net.count_tops(name));
      outputs.emplace_back(first, next);
    }
  }

  cv::AsyncArray forwardAsync(const cv::String& name = "") {
    if (ours_) CV_Error(cv::Error::StsNotImplemented, "only OpenVINO's back end has forwardAsync; call forward");
    return theirs_.forwardAsync(name);
  }

  std::int64_t getPerfProfile(std::vector<double>& times) {
    return ours_ ? ours_->profile(times) : theirs_.getPerfProfile(times);
  }

  Names getLayerNames() const {
    if (!ours_) return theirs_.getLayerNames();
    Names names;
    for (std::size_t id = 1; id < layers().size(); ++id) names.push_back(layers()[id].name);
    return names;
  }

  int getLayerId(const cv::String& layer) const { return ours_ ? ours_->net.id_of(layer) : theirs_.getLayerId(layer); }

  // Of our layers, only `name`, `type`, `blobs` and `outputNameToIndex` serve. The next forward takes changed blobs.
  cv::Ptr<Layer> getLayer(int id) const { return ours_ ? ours_->lend(id) : theirs_.getLayer(id); }
  cv::Ptr<Layer> getLayer(const cv::String& name) const { return getLayer(getLayerId(name)); }
  cv::Ptr<Layer> getLayer(const DictValue& layer) const {
    return layer.isString() ? getLayer(layer.get<cv::String>()) : getLayer(layer.get<int>());
  }

  template <class IdOrName>
  cv::Mat getParam(const IdOrName& layer, int number = 0) const {
    return ours_ ? blob_of(layer, number) : theirs_.getParam(layer, number);
  }

  template <class IdOrName>
  void setParam(const IdOrName& layer, int number, const cv::Mat& blob) {
    ours_ ? void(blob_of(layer, number) = blob) : theirs_.setParam(layer, number, blob);
  }

  void getLayerTypes(Names& types) const {
    if (!ours_) return theirs_.getLayerTypes(types);
    std::set<std::string> sorted{"__NetInputLayer__"};
    for (std::size_t id = 1; id < layers().size(); ++id) sorted.insert(layers()[id].type);
    types.assign(sorted.begin(), sorted.end());
  }

  int getLayersCount(const cv::String& type) const {
    if (!ours_) return theirs_.getLayersCount(type);
    const auto has_type = [&](const dnn_core::LayerName& layer) { return layer.type == type; };
    return static_cast<int>(std::count_if(layers().begin(), layers().end(), has_type));
  }

  std::vector<int> getUnconnectedOutLayers() const {
    return ours_ ? ours_->net.unconnected() : theirs_.getUnconnectedOutLayers();
  }

  Names getUnconnectedOutLayersNames() const {
    if (!ours_) return theirs_.getUnconnectedOutLayersNames();
    Names names;
    for (const int id : ours_->net.unconnected()) names.push_back(layers()[static_cast<std::size_t>(id)].name);
    return names;
  }

  // An empty shape stands for the declared one.
  void getLayerShapes(const Shapes& inputs, int id, Shapes& bottoms, Shapes& tops) const {
    if (!ours_) return theirs_.getLayerShapes(NETC_TYPED(inputs), id, bottoms, tops);
    const dnn_core::LayerSizes sizes = ours_->sizes(inputs, id);
    bottoms = dnn_core::to_mat_shapes(sizes.bottoms);
    tops = dnn_core::to_mat_shapes(sizes.tops);
  }

  void getLayerShapes(const MatShape& input, int id, Shapes& bottoms, Shapes& tops) const {
    getLayerShapes(Shapes(1, input), id, bottoms, tops);
  }

  void getLayersShapes(const Shapes& inputs, std::vector<int>& ids, std::vector<Shapes>& bottoms,
                       std::vector<Shapes>& tops) const {
    if (!ours_) return theirs_.getLayersShapes(NETC_TYPED(inputs), ids, bottoms, tops);
    ids.clear();
    bottoms.clear();
    tops.clear();
    for (const dnn_core::LayerSizes& sizes : ours_->sizes(inputs)) {
      ids.push_back(static_cast<int>(ids.size()));
      bottoms.push_back(dnn_core::to_mat_shapes(sizes.bottoms));
      tops.push_back(dnn_core::to_mat_shapes(sizes.tops));
    }
  }

  void getLayersShapes(const MatShape& input, std::vector<int>& ids, std::vector<Shapes>& bottoms,
                       std::vector<Shapes>& tops) const {
    getLayersShapes(Shapes(1, input), ids, bottoms, tops);
  }

  std::int64_t getFLOPS(const Shapes& inputs) const {
    if (!ours_) return theirs_.getFLOPS(NETC_TYPED(inputs));
    std::int64_t flops = 0;
    for (const dnn_core::LayerSizes& sizes : ours_->sizes(inputs)) flops += sizes.flops;
    return flops;
  }

  std::int64_t getFLOPS(int id, const Shapes& inputs) const {
    return ours_ ? ours_->sizes(inputs, id).flops : theirs_.getFLOPS(id, NETC_TYPED(inputs));
  }

  std::int64_t getFLOPS(const MatShape& input) const { return getFLOPS(Shapes(1, input)); }
  std::int64_t getFLOPS(int id, const MatShape& input) const { return getFLOPS(id, Shapes(1, input)); }

  void setPreferableBackend(int backend) {
    if (!ours_) theirs_.setPreferableBackend(backend);
  }

  void setPreferableTarget(int target) {
    ours_ ? void(ours_->settings.target = target) : theirs_.setPreferableTarget(target);
  }

  void enableFusion(bool fuse) { ours_ ? void(ours_->settings.fuse = fuse) : theirs_.enableFusion(fuse); }

  void enableWinograd(bool winograd) {
    if (ours_) ours_->settings.winograd = winograd;
#if CV_VERSION_MAJOR * 100 + CV_VERSION_MINOR >= 407
    if (!ours_) theirs_.enableWinograd(winograd);
#endif
  }

 private:
  friend class Model;

  const std::vector<dnn_core::LayerName>& layers() const { return ours_->net.layers(); }

  template <class IdOrName>
  cv::Mat& blob_of(const IdOrName& layer, int number) const {
    std::vector<cv::Mat>& blobs = getLayer(layer)->blobs;
    if (number < 0 || number >= static_cast<int>(blobs.size()))
      CV_Error(cv::Error::StsOutOfRange, "the layer has no blob " + std::to_string(number));
    return blobs[static_cast<std::size_t>(number)];
  }

  static void give(const std::vector<cv::Mat>& tops, cv::OutputArrayOfArrays outputs) {
    if (outputs.isMat() || outputs.isUMat()) return outputs.assign(tops[0]);
    outputs.create(static_cast<int>(tops.size()), 1, CV_32F, -1);
    if (!outputs.isMatVector()) return outputs.assign(tops);
    for (std::size_t i = 0; i < tops.size(); ++i) outputs.getMatRef(static_cast<int>(i)) = tops[i];
  }

  cv::dnn::Net theirs_;
  std::shared_ptr<dnn_core::MatNet> ours_;
};

}  // namespace dnn
}  // namespace netc
// NOLINTEND(readability-identifier-naming)

#undef NETC_TYPED
