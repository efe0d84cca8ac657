#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/tensor.h"
#include "graph/ports.h"
#include "image/preprocessor.h"
#include "netc/detector.h"

namespace netc {

struct ClassScore {
  Index index = 0;
  float score = 0;
  std::string name;  // Empty without labels.
};

struct SummaryOptions {
  Index top = 5;
  std::optional<float> threshold;   // By default a picture's, and none for a tensor.
  std::vector<std::string> labels;  // They name the classes of each output that has so many.
  Index values = 12;                // How many of an output's first values to keep.
};

// What a person wants to know of an output at a glance.
struct Summary {
  std::string name;
  Shape shape;
  OutputKind kind = OutputKind::kValues;
  float min = 0;  // These three are of the finite values.
  float max = 0;
  double mean = 0;
  Index not_finite = 0;
  std::vector<float> first_values;
  std::vector<std::vector<ClassScore>> top;  // For the first items, if each is one row of scores; the best first.
  bool classifies = false;                   // Whether `top` is the answer: a Softmax gives it, or it has labels.
  std::vector<Detection> detections;         // Those that reach the threshold, the best first.
  std::optional<float> best_dropped;         // The best score that does not.
};

// `placement` is that of the picture, if the input was one. Boxes are then in its pixels.
Summary summarize(const OutputInfo& output, const Tensor& tensor, const SummaryOptions& options = {},
                  const std::optional<Placement>& placement = {});

// Whether each item of such an output is one row of scores.
bool has_score_rows(const Shape& shape);

bool labels_fit(const OutputInfo& output, const std::vector<std::string>& labels);

// Empty unless the labels fit the output.
std::string class_name(const OutputInfo& output, const std::vector<std::string>& labels, Index index);

// The name, or else the number.
std::string name_or_number(const std::string& name, Index index);

}  // namespace netc
