#pragma once

#include "netc/description.h"
#include "optimize/measures.h"

namespace netc {

// How one output of a changed model differs from the original's, over any number of runs.
struct OutputChange {
  OutputInfo output;
  Index class_axis = 1;  // Of probabilities.
  Deviation deviation;   // Of the values; of detections, the scores, where a box without a match has 0.
  // The top classes, or the boxes that an image's summary would show; and how many of those both models give.
  Index predictions = 0;
  Index same_predictions = 0;
  Index other_shapes = 0;  // Runs in which the shapes differ, so that nothing is compared.

  void add(const Tensor& changed, const Tensor& original);
};

}  // namespace netc
