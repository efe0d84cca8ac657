#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/shape.h"

namespace netc {

// Float32 values in row-major order. Copies share the values, so only a tensor's maker writes to them.
class Tensor {
 public:
  Tensor() = default;
  Tensor(Shape shape, const std::vector<float>& values);

  static Tensor uninitialized(Shape shape);
  static Tensor filled(Shape shape, float value);
  // Values that live elsewhere, for as long as `owner` (which may be null) keeps them.
  static Tensor view(Shape shape, const float* values, const std::shared_ptr<const void>& owner = nullptr);
  // Stands for values that nobody will read.
  static Tensor shape_only(Shape shape) { return view(std::move(shape), nullptr); }

  const Shape& shape() const { return shape_; }
  Index size() const { return element_count(shape_); }
  bool has_values() const { return data_ != nullptr; }

  const float* data() const { return data_.get(); }
  std::span<const float> values() const { return {data(), static_cast<std::size_t>(size())}; }
  std::span<float> writable() { return {data_.get(), static_cast<std::size_t>(size())}; }

  // The same values, not copied, in a shape of the same size.
  Tensor reshaped(Shape shape) const;

  // Says that the values will not be read soon. Those of a mapped file then take no memory until they are.
  void put_aside() const;

 private:
  Tensor(Shape shape, std::shared_ptr<float> data);

  Shape shape_;
  std::shared_ptr<float> data_;
};

}  // namespace netc
