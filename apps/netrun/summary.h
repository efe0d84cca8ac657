#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/tensor.h"
#include "netc/ports.h"

namespace netc::app {

struct ClassScore {
  Index index = 0;
  float score = 0;
};

struct Detection {
  float image = 0;
  float label = 0;
  float score = 0;
  std::array<float, 4> box{};  // xmin, ymin, xmax, ymax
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
  std::vector<Detection> detections;         // All of them, the best first.
};

Summary summarize(const OutputInfo& output, const Tensor& tensor);

}  // namespace netc::app
