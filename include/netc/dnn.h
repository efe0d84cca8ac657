#pragma once

// For programs that were written for cv::dnn: include this, and write netc::dnn in its place. It needs C++11, and
// OpenCV 4 or 5. Caffe's and Darknet's nets run in netc, and all others in OpenCV. Errors are cv::Exception.
#include "netc/dnn/custom_layers.h"
#include "netc/dnn/models.h"
#include "netc/dnn/net.h"
#include "netc/dnn/reading.h"

namespace netc {
namespace dnn {

// What has nothing to do with a net stays OpenCV's.
using cv::dnn::blobFromImage;
using cv::dnn::blobFromImages;
using cv::dnn::getAvailableBackends;
using cv::dnn::getAvailableTargets;
using cv::dnn::imagesFromBlob;
using cv::dnn::LayerParams;
using cv::dnn::NMSBoxes;
using dnn_core::MatShape;
#if CV_VERSION_MAJOR * 100 + CV_VERSION_MINOR >= 408
using cv::dnn::blobFromImagesWithParams;
using cv::dnn::blobFromImageWithParams;
using cv::dnn::Image2BlobParams;
using cv::dnn::NMSBoxesBatched;
using cv::dnn::softNMSBoxes;
#endif

// NOLINTBEGIN(readability-identifier-naming): the names are OpenCV's, each version of which lacks some.
enum Backend {
  DNN_BACKEND_DEFAULT,
  DNN_BACKEND_HALIDE,
  DNN_BACKEND_INFERENCE_ENGINE,
  DNN_BACKEND_OPENCV,
  DNN_BACKEND_VKCOM,
  DNN_BACKEND_CUDA,
  DNN_BACKEND_WEBNN,
  DNN_BACKEND_TIMVX,
  DNN_BACKEND_CANN
};

enum Target {
  DNN_TARGET_CPU,
  DNN_TARGET_OPENCL,
  DNN_TARGET_OPENCL_FP16,
  DNN_TARGET_MYRIAD,
  DNN_TARGET_VULKAN,
  DNN_TARGET_FPGA,
  DNN_TARGET_CUDA,
  DNN_TARGET_CUDA_FP16,
  DNN_TARGET_HDDL,
  DNN_TARGET_NPU,
  DNN_TARGET_CPU_FP16
};
// NOLINTEND(readability-identifier-naming)

}  // namespace dnn
}  // namespace netc
