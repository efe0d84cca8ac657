#pragma once

#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "importer/importer.h"
#include "onnx_import/model.h"

namespace netc::onnx_import {

inline constexpr Index kDoubleType = 11;

// For one of TensorProto's numbers. Every floating-point type is float32 here. Throws for any that cannot be held.
ElementType element_type(Index type);

// The least and the most of a type, as far as float32 holds integers.
std::pair<double, double> range_of(ElementType type);

struct StoredTensor {
  Tensor values;
  ElementType type = ElementType::kFloat32;
  std::vector<double> exact;  // All the values, if they are integers and float32 would round any.
};

// Decodes a model's tensors, each once, from the file itself or from those beside it.
class TensorReader {
 public:
  explicit TensorReader(const ModelFiles& files) : model_(files.in_memory ? "" : files.net) {}

  const StoredTensor& read(std::string_view serialised);
  // Those that the graph's tensors lie in. Throws for one that is missing or outside the model's folder.
  Paths files_of(const OnnxGraph& graph) const;

 private:
  std::filesystem::path locate(std::string_view location) const;
  std::string_view external_bytes(const Metadata& entries, Index size);

  std::filesystem::path model_;  // Empty if it has no folder.
  HeldFiles beside_;
  std::map<const char*, StoredTensor> known_;
};

}  // namespace netc::onnx_import
