#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "base/tensor.h"

// The constants within the weights of a .netc file: fp32 or fp16, dense or sparse.
namespace netc::stored {

class Value;

class ConstantWriter {
 public:
  // Records in `value` where and how it is stored. The tensor must outlive the weights.
  void store(const Tensor& constant, Value& value);

  std::vector<std::string_view> weights() && { return std::move(parts_); }

 private:
  void append(std::string_view array);

  std::vector<std::string_view> parts_;
  std::uint64_t size_ = 0;
};

class ConstantReader {
 public:
  ConstantReader(std::string_view weights, std::shared_ptr<const void> owner)
      : weights_(weights), owner_(std::move(owner)) {}

  // Its numbers are a view of the weights. Throws if it lies outside them, or an index of a sparse matrix is wrong.
  Tensor load(const Value& value, const Shape& shape);

 private:
  std::string_view weights_;
  std::shared_ptr<const void> owner_;
  std::uint64_t sparse_end_ = 0;  // Of the last sparse matrix.
};

}  // namespace netc::stored
