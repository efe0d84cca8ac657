#pragma once

#include "base/shape.h"
#include "netc/tensor.h"

namespace netc {

struct CompactValues;

// How a tensor holds its values, which is no part of the public API. Weights may be held in a compact form, and are
// then expanded when any thread first asks for their floats.
struct TensorStorage {
  // Throws if the compact form is malformed, or is not one of this shape.
  static Tensor from_compact(Shape shape, CompactValues values);
  // For code that can read that form, and so spares the expansion. Null for plain floats.
  static const CompactValues* compact(const Tensor& tensor);
  // Equal for tensors that share their values. It expands nothing.
  static const void* identity(const Tensor& tensor);
  // A copy for code that reads the floats only to repack them. If they are an expansion, put_aside() frees it.
  static Tensor for_packing(Tensor tensor);
  // Says that the values will not be read soon. Those of a mapped file then take no memory until they are.
  static void put_aside(const Tensor& tensor);
  // The same for some of a tensor's floats, while others are still being read.
  static void put_aside(const Tensor& tensor, std::span<const float> part);
};

// With values of its own.
Tensor copy_of(const Tensor& tensor);

}  // namespace netc
