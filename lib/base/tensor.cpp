#include "base/tensor.h"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "base/bytes.h"
#include "base/compact_values.h"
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

struct Tensor::Expansion {
  std::shared_ptr<const CompactValues> source;
  Shape shape;  // That the source was made for.
  bool is_temporary = false;
  std::mutex mutex;
  std::shared_ptr<float> memory;
  std::atomic<const float*> floats = nullptr;  // Set once `memory` is filled.
};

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
  check_shape(shape);
  Tensor tensor;
  tensor.shape_ = std::move(shape);
  tensor.data_ = std::shared_ptr<float>(owner, const_cast<float*>(values));
  return tensor;
}

Tensor TensorStorage::from_compact(Shape shape, CompactValues values) {
  Tensor tensor = Tensor::shape_only(std::move(shape));
  check_compact(values, tensor.shape_);
  tensor.expansion_ = std::make_shared<Tensor::Expansion>();
  tensor.expansion_->source = std::make_shared<const CompactValues>(std::move(values));
  tensor.expansion_->shape = tensor.shape_;
  return tensor;
}

const CompactValues* TensorStorage::compact(const Tensor& tensor) {
  const auto& expansion = tensor.expansion_;
  if (!expansion) return nullptr;
  return !expansion->source->is_sparse() || tensor.shape_ == expansion->shape ? expansion->source.get() : nullptr;
}

const void* TensorStorage::identity(const Tensor& tensor) {
  return tensor.expansion_ ? static_cast<const void*>(tensor.expansion_->source.get()) : tensor.data_.get();
}

Tensor TensorStorage::for_packing(Tensor tensor) {
  if (!tensor.expansion_) return tensor;
  const auto shared = std::exchange(tensor.expansion_, std::make_shared<Tensor::Expansion>());
  tensor.expansion_->source = shared->source;
  tensor.expansion_->shape = shared->shape;
  tensor.expansion_->is_temporary = true;
  return tensor;
}

const float* Tensor::expand() const {
  Expansion& expansion = *expansion_;
  if (const float* floats = expansion.floats) return floats;
  const std::scoped_lock lock(expansion.mutex);
  if (expansion.floats == nullptr) {
    expansion.memory = allocate_floats(size());
    expand_compact(*expansion.source, expansion.shape, expansion.memory.get());
    expansion.floats = expansion.memory.get();
  }
  return expansion.floats;
}

void TensorStorage::put_aside(const Tensor& tensor, std::span<const float> part) {
  if (std::get_deleter<FileMapping>(tensor.data_) != nullptr) FileMapping::release(bytes_of(part));
}

void TensorStorage::put_aside(const Tensor& tensor) {
  if (!tensor.expansion_) return put_aside(tensor, tensor.values());
  Tensor::Expansion& expansion = *tensor.expansion_;
  if (std::get_deleter<FileMapping>(expansion.source->owner) != nullptr)
    FileMapping::release(expansion.source->numbers);
  if (!expansion.is_temporary) return;
  expansion.floats = nullptr;
  expansion.memory = nullptr;
}

Tensor Tensor::reshaped(Shape shape) const {
  check_shape(shape);
  check_size(shape, size());
  Tensor tensor = *this;
  tensor.shape_ = std::move(shape);
  return tensor;
}

Tensor copy_of(const Tensor& tensor) {
  Tensor copy = Tensor::uninitialized(tensor.shape());
  std::ranges::copy(tensor.values(), copy.writable().begin());
  return copy;
}

}  // namespace netc
