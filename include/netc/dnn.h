#pragma once

// For programs that were written for cv::dnn: include this, and write netc::dnn in its place. It needs C++11, and
// OpenCV 4 or 5. Caffe's and Darknet's nets run in netc, and all others in OpenCV. Errors are cv::Exception.
#include <opencv2/dnn/shape_utils.hpp>

#include "netc/dnn/custom_layers.h"
#include "netc/dnn/models.h"
#include "netc/dnn/net.h"
#include "netc/dnn/reading.h"

namespace netc {
namespace dnn {

// What has nothing to do with a net stays OpenCV's.
using cv::dnn::Backend;
using cv::dnn::blobFromImage;
using cv::dnn::blobFromImages;
using cv::dnn::getAvailableBackends;
using cv::dnn::getAvailableTargets;
using cv::dnn::getPlane;
using cv::dnn::imagesFromBlob;
using cv::dnn::LayerParams;
using cv::dnn::NMSBoxes;
using cv::dnn::shape;
using cv::dnn::softNMSBoxes;
using cv::dnn::SoftNMSMethod;
using cv::dnn::Target;
using cv::dnn::total;
#if CV_VERSION_MAJOR * 100 + CV_VERSION_MINOR >= 408
using cv::dnn::blobFromImagesWithParams;
using cv::dnn::blobFromImageWithParams;
using cv::dnn::Image2BlobParams;
using cv::dnn::NMSBoxesBatched;
#endif

using cv::dnn::DNN_BACKEND_CUDA;
using cv::dnn::DNN_BACKEND_DEFAULT;
using cv::dnn::DNN_BACKEND_INFERENCE_ENGINE;
using cv::dnn::DNN_BACKEND_OPENCV;
using cv::dnn::DNN_BACKEND_TIMVX;
using cv::dnn::DNN_BACKEND_VKCOM;
using cv::dnn::DNN_BACKEND_WEBNN;
using cv::dnn::DNN_TARGET_CPU;
using cv::dnn::DNN_TARGET_CUDA;
using cv::dnn::DNN_TARGET_CUDA_FP16;
using cv::dnn::DNN_TARGET_FPGA;
using cv::dnn::DNN_TARGET_HDDL;
using cv::dnn::DNN_TARGET_MYRIAD;
using cv::dnn::DNN_TARGET_NPU;
using cv::dnn::DNN_TARGET_OPENCL;
using cv::dnn::DNN_TARGET_OPENCL_FP16;
using cv::dnn::DNN_TARGET_VULKAN;
#if CV_VERSION_MAJOR * 100 + CV_VERSION_MINOR >= 407
using cv::dnn::DNN_BACKEND_CANN;
#endif

// NOLINTBEGIN(readability-identifier-naming,clang-analyzer-optin.core.EnumCastOutOfRange): some versions lack these
// two.
constexpr Backend DNN_BACKEND_HALIDE = static_cast<Backend>(1);
constexpr Target DNN_TARGET_CPU_FP16 = static_cast<Target>(10);
// NOLINTEND(readability-identifier-naming,clang-analyzer-optin.core.EnumCastOutOfRange)

}  // namespace dnn
}  // namespace netc
