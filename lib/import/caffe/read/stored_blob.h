#pragma once

#include <functional>
#include <string_view>

#include "base/tensor.h"

namespace netc::caffe {

// A serialised BlobProto, whose values stay where they are until they are read.
class StoredBlob {
 public:
  // The bytes must outlive the blob. If they are part of a mapped file, reading gives their pages back.
  StoredBlob(std::string_view bytes, bool is_mapped);

  // Legacy num, channels, height and width make four axes.
  const Shape& shape() const { return shape_; }

  // The values as floats. Throws unless they fill `shape`.
  Tensor read(const Shape& shape) const;
  // The same for a matrix, with its rows as columns, and without a second copy on the way.
  Tensor read_transposed(const Shape& shape) const;

 private:
  void require_size(const Shape& shape) const;
  // Calls `take` with the values' bytes, in order, in pieces of whole values.
  void for_each_piece(const std::function<void(std::string_view)>& take) const;

  std::string_view bytes_;
  bool is_mapped_;
  Shape shape_;
  int values_field_ = 0;
  Index value_bytes_ = 0;  // Of one value. 0 for a type that is no floating-point number.
  Index total_bytes_ = 0;
};

}  // namespace netc::caffe
