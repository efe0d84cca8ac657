#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/shape.h"
#include "importer/wire.h"

// An ONNX file as it is written. All text and tensors are views of its bytes.
namespace netc::onnx_import {

inline constexpr WireReader kOnnxWire{"an ONNX model"};

inline constexpr Index kFirstOpset = 7;
inline constexpr Index kLastOpset = 29;
inline constexpr Index kMaxFileBytes = (Index{1} << 31) - 1;  // Protobuf's own limit.
inline constexpr Index kMaxNodes = 100'000;
inline constexpr Index kMaxEntries = 4'000'000;  // Names, attributes and their numbers, in all.
inline constexpr Index kMaxNesting = 16;         // Of graphs in attributes.

using Names = std::vector<std::string_view>;

struct OnnxGraph;

struct Attribute {
  // With ONNX's own numbers.
  enum Kind { kUnstated, kReal, kInteger, kText, kTensor, kGraph, kReals, kIntegers, kTexts };

  std::string_view name;
  Index kind = kUnstated;
  Shape integers;  // A lone value is a list of one, as in the next two.
  std::vector<float> reals;
  Names texts;
  std::string_view tensor;  // Still serialised.
  std::vector<OnnxGraph> graphs;
};

struct OnnxNode {
  std::string_view name;  // Or else that of its first output.
  std::string type;       // After its domain and a dot, unless that is the default one.
  Names inputs;           // Empty for one that is left out, as for the outputs.
  Names outputs;
  std::vector<Attribute> attributes;
};

// An input or output.
struct Declaration {
  std::string_view name;
  Index type = 0;              // As TensorProto numbers them, or 0 if it is no tensor.
  std::optional<Shape> sizes;  // 0 for a free axis.
};

struct OnnxGraph {
  std::string_view name;
  std::vector<OnnxNode> nodes;
  std::map<std::string_view, std::string_view> initializers;  // Serialised tensors.
  std::vector<Declaration> inputs;                            // Without those that have an initializer.
  std::vector<Declaration> outputs;
};

// The file's metadata_props, where Ultralytics keeps "names", "task" and "imgsz".
using Metadata = std::map<std::string_view, std::string_view>;

struct OnnxModel {
  Index opset = 0;
  OnnxGraph graph;
  Metadata metadata;
};

// Throws if it is damaged or past a limit.
OnnxModel read_model(std::string_view bytes);

}  // namespace netc::onnx_import
