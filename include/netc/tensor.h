#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "netc/standard.h"

namespace netc {

using Index = std::int64_t;
using Shape = std::vector<Index>;  // Outermost axis first. Empty for a scalar.

NETC_API Index element_count(std::span<const Index> shape);

// Float32 values in row-major order. Copies share the values, so only a tensor's maker writes to them.
class NETC_API Tensor {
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
  bool has_values() const { return data_ != nullptr || expansion_ != nullptr; }

  const float* data() const { return expansion_ ? expand() : data_.get(); }
  std::span<const float> values() const { return {data(), static_cast<std::size_t>(size())}; }
  std::span<float> writable() { return {data_.get(), static_cast<std::size_t>(size())}; }

  // The same values, not copied, in a shape of the same size.
  Tensor reshaped(Shape shape) const;

 private:
  friend struct TensorStorage;
  struct Expansion;

  const float* expand() const;

  Shape shape_;
  std::shared_ptr<float> data_;
  std::shared_ptr<Expansion> expansion_;  // In place of data_, for weights that are held in a compact form.
};

}  // namespace netc
