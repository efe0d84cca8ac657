#pragma once

#include <algorithm>
#include <map>
#include <opencv2/core/utils/logger.hpp>

#include "netc/dnn/mats.h"

// What lies behind a netc::dnn::Net that runs in netc.
namespace netc {
namespace dnn_core {

struct LentLayer : cv::dnn::Layer {
  int outputNameToIndex(const cv::String& top) override {
    const auto found = std::find(tops.begin(), tops.end(), top);
    return found == tops.end() ? -1 : static_cast<int>(found - tops.begin());
  }

  std::vector<std::string> tops;
};

class MatNet {
 public:
  explicit MatNet(const Net& loaded) : net(loaded), input_names(net.layers()[0].tops), inputs_(input_names.size()) {}

  std::size_t position_of(const std::string& input) const {
    const auto found = input.empty() ? input_names.begin() : std::find(input_names.begin(), input_names.end(), input);
    if (found == input_names.end() || found - input_names.begin() >= static_cast<std::ptrdiff_t>(inputs_.size()))
      CV_Error(cv::Error::StsObjectNotFound, "the net has no input '" + input + "'");
    return static_cast<std::size_t>(found - input_names.begin());
  }

  void set_input(const cv::Mat& blob, const std::string& name, double scale, const cv::Scalar& mean) {
    cv::Mat floats = as_floats(blob);
    if (mean != cv::Scalar()) {
      if (floats.dims < 2 || floats.size[1] > 4)
        CV_Error(cv::Error::StsBadArg, "a mean needs a blob of at most four channels");
      const cv::Mat planes =
          floats.reshape(1, std::vector<int>{floats.size[0] * floats.size[1], static_cast<int>(floats.total(2))});
      for (int plane = 0; plane < planes.rows; ++plane) planes.row(plane) -= mean[plane % floats.size[1]];
    }
    if (scale != 1) floats *= scale;
    inputs_[position_of(name)] = from_mat(floats);
  }

  // The program may change its blobs for as long as it holds it.
  cv::Ptr<cv::dnn::Layer> lend(int id) {
    if (lent_.count(id) > 0) return lent_[id];
    const auto layer = cv::makePtr<LentLayer>();
    layer->blobs = to_mats(throwing_as_opencv([&] { return net.blobs(id); }));
    const LayerName& listed = net.layers()[static_cast<std::size_t>(id)];
    layer->name = listed.name;
    layer->type = listed.type;
    layer->tops = id == 0 ? input_names : listed.tops;
    return lent_[id] = layer;
  }

  std::vector<cv::Mat> forward(const std::vector<std::string>& names, bool all_tops) {
    take_back_layers();
    const int threads = cv::getNumThreads();
    settings.threads = threads == cv::getNumberOfCPUs() ? 0 : std::max(threads, 1);
    run_ = throwing_as_opencv([&] { return net.forward(names, all_tops, inputs_, settings); });
    run_inputs_ = inputs_;
    for (const std::string& note : run_.notes) CV_LOG_WARNING(nullptr, note);
    return outputs_[names] = to_mats(std::vector<Array>(std::move(run_.outputs)));
  }

  std::int64_t profile(std::vector<double>& times) const {
    const double ticks_per_nanosecond = cv::getTickFrequency() / 1e9;
    times = throwing_as_opencv([&] { return net.layer_times(run_, run_inputs_); });
    for (double& time : times) time *= ticks_per_nanosecond;
    return static_cast<std::int64_t>(static_cast<double>(run_.nanoseconds) * ticks_per_nanosecond);
  }

  std::vector<LayerSizes> sizes(const std::vector<MatShape>& inputs) const {
    return throwing_as_opencv([&] { return net.sizes(from_mat_shapes(inputs)); });
  }

  LayerSizes sizes(const std::vector<MatShape>& inputs, int id) const {
    if (id < 0 || id >= static_cast<int>(net.layers().size()))
      CV_Error(cv::Error::StsObjectNotFound, "the net has no layer " + std::to_string(id));
    return sizes(inputs)[static_cast<std::size_t>(id)];
  }

  Net net;
  Settings settings;
  std::vector<std::string> input_names;

 private:
  void take_back_layers() {
    for (auto layer = lent_.begin(); layer != lent_.end();) {
      std::vector<Array> blobs;
      for (const cv::Mat& blob : layer->second->blobs) blobs.push_back(from_mat(as_floats(blob)));
      throwing_as_opencv([&] { net.assign(layer->first, blobs); });
      layer = layer->second.use_count() == 1 ? lent_.erase(layer) : std::next(layer);
    }
  }

  std::vector<Array> inputs_;
  std::map<int, cv::Ptr<cv::dnn::Layer>> lent_;
  Run run_;
  std::vector<Array> run_inputs_;
  // In OpenCV, a pointer into an output stays valid without its Mat.
  std::map<std::vector<std::string>, std::vector<cv::Mat>> outputs_;
};

}  // namespace dnn_core
}  // namespace netc
