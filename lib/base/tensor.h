#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/shape.h"

namespace netc {

struct CompactValues;

// Float32 values in row-major order. Copies share the values, so only a tensor's maker writes to them.
// Weights may be held in a compact form, and are then expanded when any thread first asks for their floats.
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
  // Throws if the compact form is malformed, or is not one of this shape.
  static Tensor from_compact(Shape shape, CompactValues values);

  const Shape& shape() const { return shape_; }
  Index size() const { return element_count(shape_); }
  bool has_values() const { return data_ != nullptr || expansion_ != nullptr; }

  const float* data() const { return expansion_ ? expand() : data_.get(); }
  std::span<const float> values() const { return {data(), static_cast<std::size_t>(size())}; }
  std::span<float> writable() { return {data_.get(), static_cast<std::size_t>(size())}; }

  // The same values, not copied, in a shape of the same size.
  Tensor reshaped(Shape shape) const;

  // For code that can read that form, and so spares the expansion. Null for plain floats.
  const CompactValues* compact() const;
  // Equal for tensors that share their values. It expands nothing.
  const void* identity() const;
  // A copy for code that reads the floats only to repack them. If they are an expansion, put_aside() frees it.
  Tensor for_packing() const;

  // Says that the values will not be read soon. Those of a mapped file then take no memory until they are.
  void put_aside() const;

 private:
  struct Expansion;

  Tensor(Shape shape, std::shared_ptr<float> data);
  const float* expand() const;

  Shape shape_;
  std::shared_ptr<float> data_;
  std::shared_ptr<Expansion> expansion_;  // In place of data_.
};

}  // namespace netc
