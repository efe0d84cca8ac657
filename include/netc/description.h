#pragma once

#include <memory>
#include <string>
#include <vector>

#include "netc/tensor.h"

// What a model says of itself.
namespace netc {

struct InputInfo {
  std::string name;
  Shape shape;          // As declared, or {0} if it has no size. A run may bring another of the same rank.
  bool needed = false;  // Whether any output depends on it.
};

enum class OutputKind {
  kValues,
  kProbabilities,  // A Softmax gives them.
  kDetections,     // Rows of image, label, score and the box's corners.
  kClassMap,       // An ArgMax gives each pixel's class.
};

// What a model's file declares. All values travel as float32, which holds these integers exactly.
enum class ElementType { kFloat32, kBool, kInt8, kUint8, kInt16, kUint16, kInt32, kUint32, kInt64, kUint64 };

struct OutputInfo {
  std::string name;
  Shape shape;  // At the inputs' declared shapes. For detections, the most that there can be.
  OutputKind kind = OutputKind::kValues;
  Index classes = 0;              // How many it tells apart, if it is about classes at all.
  bool background_first = false;  // Whether class 0 is never detected, so that a list of labels may leave it out.
  ElementType type = ElementType::kFloat32;
};

struct LayerDetails;

// A layer as the user wrote it, without its weights.
struct SourceLayer {
  std::string name;
  std::string type;
  int line = 0;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::string parameters;                       // A JSON object.
  std::shared_ptr<const LayerDetails> details;  // For the library's own use. May be null.
};

}  // namespace netc
