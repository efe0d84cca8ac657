#pragma once

#include <tuple>

#include "netc/dnn/reading.h"

// NOLINTBEGIN(readability-identifier-naming): the names are OpenCV's.
namespace netc {
namespace dnn {

// OpenCV 4's wrappers, which take a net from an image to its answer.
class Model {
 public:
  Model() = default;
  Model(const cv::String& model, const cv::String& config = "") : Model(readNet(model, config)) {}
  Model(const Net& net) : net_(net), outputs_(net.getUnconnectedOutLayersNames()) {
    if (!net.ours_ || net.ours_->net.input_shapes().empty()) return;
    const dnn_core::Shape& declared = net.ours_->net.input_shapes()[0];
    if (declared.size() == 4) size_ = {static_cast<int>(declared[3]), static_cast<int>(declared[2])};
  }

  void setInputParams(double scale = 1, const cv::Size& size = {}, const cv::Scalar& mean = {}, bool swap = false,
                      bool crop = false) {
    setInputScale(scale).setInputSize(size).setInputMean(mean).setInputSwapRB(swap).setInputCrop(crop);
  }

  Model& setInputSize(const cv::Size& size) { return set(size_, size); }
  Model& setInputSize(int width, int height) { return setInputSize({width, height}); }
  Model& setInputMean(const cv::Scalar& mean) { return set(mean_, mean); }
  Model& setInputScale(double scale) { return set(scale_, scale); }
  Model& setInputSwapRB(bool swap) { return set(swaps_, swap); }
  Model& setInputCrop(bool crop) { return set(crops_, crop); }
  Model& setOutputNames(const Net::Names& names) { return set(outputs_, names); }

  Model& setPreferableBackend(int backend) {
    net_.setPreferableBackend(backend);
    return *this;
  }

  Model& setPreferableTarget(int target) {
    net_.setPreferableTarget(target);
    return *this;
  }

  void predict(cv::InputArray frame, cv::OutputArrayOfArrays outputs) const {
    if (size_.empty()) CV_Error(cv::Error::StsBadSize, "the input's size is not set; call setInputSize");
    Net net = net_;
    net.setInput(cv::dnn::blobFromImage(frame, scale_, size_, mean_, swaps_, crops_), takes_image_info() ? "data" : "");
    if (takes_image_info()) net.setInput(cv::Mat(cv::Matx13f(cv::Matx13d(size_.height, size_.width, 1.6))), "im_info");
    net.forward(outputs, outputs_);
  }

 protected:
  // As Faster R-CNN and R-FCN do.
  bool takes_image_info() const { return net_.getLayer(0)->outputNameToIndex("im_info") >= 0; }

  cv::String last_type() const {
    return net_.ours_ ? net_.layers().back().type : net_.getLayer(net_.getLayerNames().back())->type;
  }

  void leave_suppression_to_us() const {
    if (net_.ours_) net_.ours_->settings.heads_suppress = false;
  }

  template <class Value>
  Model& set(Value& setting, const Value& value) {
    setting = value;
    return *this;
  }

  Net net_;
  cv::Size size_;

 private:
  Net::Names outputs_;
  cv::Scalar mean_;
  double scale_ = 1;
  bool swaps_ = false;
  bool crops_ = false;
};

class ClassificationModel : public Model {
 public:
  using Model::Model;

  std::pair<int, float> classify(cv::InputArray frame) const {
    std::vector<cv::Mat> outputs;
    predict(frame, outputs);
    if (outputs.size() != 1) CV_Error(cv::Error::StsError, "a classifier has one output; call setOutputNames");
    const float* scores = outputs[0].ptr<float>();
    const float* best = std::max_element(scores, scores + outputs[0].total());
    return {static_cast<int>(best - scores), *best};
  }

  void classify(cv::InputArray frame, int& label, float& score) const { std::tie(label, score) = classify(frame); }
};

class DetectionModel : public Model {
 public:
  using Model::Model;

  DetectionModel& setNmsAcrossClasses(bool across) { return static_cast<DetectionModel&>(set(across_, across)); }
  bool getNmsAcrossClasses() const { return across_; }

  void detect(cv::InputArray frame, std::vector<int>& labels, std::vector<float>& scores, std::vector<cv::Rect>& boxes,
              float least_score = 0.5F, float most_overlap = 0) const {
    leave_suppression_to_us();
    std::vector<cv::Mat> outputs;
    predict(frame, outputs);
    std::vector<dnn_core::Array> arrays(outputs.size());
    std::transform(outputs.begin(), outputs.end(), arrays.begin(), dnn_core::from_mat);
    const cv::Size size = takes_image_info() ? size_ : frame.size();
    const dnn_core::Search search{last_type(), size.width, size.height, least_score, most_overlap, across_};
    labels.clear();
    scores.clear();
    boxes.clear();
    for (const auto& found : dnn_core::throwing_as_opencv([&] { return dnn_core::find_boxes(arrays, search); })) {
      labels.push_back(found.label);
      scores.push_back(found.score);
      boxes.emplace_back(cv::Rect2d(found.box.left, found.box.top, found.box.width, found.box.height));
    }
  }

 private:
  bool across_ = false;
};

}  // namespace dnn
}  // namespace netc
// NOLINTEND(readability-identifier-naming)
