#include "binding.h"

namespace netc::python {

Tensor view_of(const Floats& array) {
  return Tensor::view(Shape(array.shape_ptr(), array.shape_ptr() + array.ndim()), array.data());
}

std::vector<Tensor> views_of(const Arrays& arrays) {
  return rows_of(arrays, [](const std::optional<Floats>& array) { return array ? view_of(*array) : Tensor(); });
}

nb::object array_of(const Tensor& tensor) {
  const nb::capsule owner(new Tensor(tensor), [](void* kept) noexcept { delete static_cast<Tensor*>(kept); });
  const std::vector<std::size_t> shape(tensor.shape().begin(), tensor.shape().end());
  return nb::ndarray<nb::numpy, float>(const_cast<float*>(tensor.data()), shape.size(), shape.data(), owner).cast();
}

}  // namespace netc::python
