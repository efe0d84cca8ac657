#pragma once

#include "netc/dnn/core.h"
#include "netc/tensor.h"

// Both ways, the values are shared.
namespace netc::dnn_core {

inline Tensor to_tensor(const Array& array) { return Tensor::view(array.shape, array.values.get(), array.values); }

inline Array to_array(const Tensor& tensor) {
  return {tensor.shape(), {std::make_shared<Tensor>(tensor), tensor.data()}};
}

// OpenCV has no arrays of fewer than two axes.
inline Shape as_mat(const Shape& shape) { return shape.size() < 2 ? Shape{element_count(shape), 1} : shape; }

}  // namespace netc::dnn_core
