#include "base/tensor.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/error.h"
#include "base/file_mapping.h"
#include "base/memory.h"

namespace netc {
namespace {

void check_size(const Shape& shape, Index count) {
  if (element_count(shape) != count)
    fail(ErrorKind::kModel, "{} values do not fill the shape {}", count, to_string(shape));
}

}  // namespace

Tensor::Tensor(Shape shape, std::shared_ptr<float> data) : shape_(std::move(shape)), data_(std::move(data)) {
  check_shape(shape_);
}

Tensor::Tensor(Shape shape, const std::vector<float>& values) : Tensor(uninitialized(std::move(shape))) {
  check_size(shape_, std::ssize(values));
  std::ranges::copy(values, data_.get());
}

Tensor Tensor::uninitialized(Shape shape) {
  Tensor tensor = shape_only(std::move(shape));
  tensor.data_ = allocate_floats(tensor.size());
  return tensor;
}

Tensor Tensor::filled(Shape shape, float value) {
  Tensor tensor = uninitialized(std::move(shape));
  std::ranges::fill(tensor.writable(), value);
  return tensor;
}

Tensor Tensor::view(Shape shape, const float* values, const std::shared_ptr<const void>& owner) {
  return {std::move(shape), std::shared_ptr<float>(owner, const_cast<float*>(values))};
}

void Tensor::put_aside() const {
  if (std::get_deleter<FileMapping>(data_) != nullptr) FileMapping::release(bytes_of(values()));
}

Tensor Tensor::reshaped(Shape shape) const {
  Tensor tensor(std::move(shape), data_);
  check_size(tensor.shape_, size());
  return tensor;
}

}  // namespace netc
