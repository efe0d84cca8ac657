#pragma once

#include <opencv2/dnn.hpp>
#include <stdexcept>

#include "netc/dnn/core.h"

// Between the library's arrays and errors, and OpenCV's.
namespace netc {
namespace dnn_core {

#if CV_VERSION_MAJOR < 5
using cv::dnn::MatShape;
#else
using cv::MatShape;
#endif

template <class Work>
auto throwing_as_opencv(const Work& work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::runtime_error& error) {
    CV_Error(cv::Error::StsError, error.what());
  }
}

inline std::vector<MatShape> to_mat_shapes(const std::vector<Shape>& shapes) {
  std::vector<MatShape> converted;
  converted.reserve(shapes.size());
  for (const Shape& shape : shapes) converted.emplace_back(std::vector<int>(shape.begin(), shape.end()));
  return converted;
}

inline std::vector<Shape> from_mat_shapes(const std::vector<MatShape>& shapes) {
  std::vector<Shape> converted;
  converted.reserve(shapes.size());
  for (const MatShape& shape : shapes) converted.emplace_back(shape.begin(), shape.end());
  return converted;
}

// It shares the values. The Mat is continuous, and of floats.
inline Array from_mat(const cv::Mat& mat) {
  Array array{{}, {std::make_shared<cv::Mat>(mat), reinterpret_cast<const float*>(mat.data)}};
  for (int axis = 0; axis < mat.dims; ++axis) array.shape.push_back(mat.size[axis]);
  return array;
}

inline cv::Mat as_floats(const cv::Mat& given) {
  if (given.empty() || given.channels() != 1)
    CV_Error(cv::Error::StsBadArg, "a blob has values, and one channel; blobFromImage makes one of an image");
  cv::Mat floats;
  given.convertTo(floats, CV_32F);
  return floats;
}

inline cv::Mat view_of(const Array& array) {
  return {std::vector<int>(array.shape.begin(), array.shape.end()), CV_32F, const_cast<float*>(array.values.get())};
}

// Copies.
inline std::vector<cv::Mat> to_mats(const std::vector<Array>& arrays) {
  std::vector<cv::Mat> mats;
  mats.reserve(arrays.size());
  for (const Array& array : arrays) mats.push_back(view_of(array).clone());
  return mats;
}

}  // namespace dnn_core
}  // namespace netc
