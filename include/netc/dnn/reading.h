#pragma once

#include "netc/dnn/net.h"

// NOLINTBEGIN(readability-identifier-naming): the names are OpenCV's.
namespace netc {
namespace dnn {

inline Net readNetFromCaffe(const cv::String& net, const cv::String& weights = "") {
  return Net(dnn_core::throwing_as_opencv([&] { return dnn_core::Net::from_files(net, weights); }));
}

inline Net readNetFromCaffe(const char* net, std::size_t net_bytes, const char* weights = nullptr,
                            std::size_t weights_bytes = 0) {
  return Net(
      dnn_core::throwing_as_opencv([&] { return dnn_core::Net::from_memory(net, net_bytes, weights, weights_bytes); }));
}

inline Net readNetFromCaffe(const std::vector<uchar>& net, const std::vector<uchar>& weights = {}) {
  return readNetFromCaffe(reinterpret_cast<const char*>(net.data()), net.size(),
                          reinterpret_cast<const char*>(weights.data()), weights.size());
}

// The library tells the formats apart by itself.
template <class... Files>
Net readNetFromDarknet(const Files&... files) {
  return readNetFromCaffe(files...);
}

// The framework "netc" takes any model that netc reads, such as ONNX.
inline Net readNet(const cv::String& model, const cv::String& config = "", const cv::String& framework = "") {
  const dnn_core::Arguments order = dnn_core::tell_arguments(model, config, framework);
  if (order == dnn_core::Arguments::kAnotherFrameworks) return cv::dnn::readNet(model, config, framework);
  const bool net_is_first = config.empty() || (order == dnn_core::Arguments::kNetAndWeights && !model.empty());
  return net_is_first ? readNetFromCaffe(model, config) : readNetFromCaffe(config, model);
}

inline Net readNet(const cv::String& framework, const std::vector<uchar>& model,
                   const std::vector<uchar>& config = {}) {
  if (dnn_core::tell_arguments("", "", framework) == dnn_core::Arguments::kAnotherFrameworks)
    return cv::dnn::readNet(framework, model, config);
  return config.empty() ? readNetFromCaffe(model) : readNetFromCaffe(config, model);
}

// OpenCV's, whose net becomes ours where it is assigned.
using cv::dnn::readNetFromModelOptimizer;
using cv::dnn::readNetFromONNX;
#if CV_VERSION_MAJOR * 100 + CV_VERSION_MINOR >= 408
using cv::dnn::readNetFromTFLite;
#endif
#if CV_VERSION_MAJOR * 100 + CV_VERSION_MINOR <= 500
using cv::dnn::readNetFromTensorflow;
#endif
#if CV_VERSION_MAJOR < 5
using cv::dnn::readNetFromTorch;
#endif

}  // namespace dnn
}  // namespace netc
// NOLINTEND(readability-identifier-naming)
