#pragma once

#include <span>
#include <string>
#include <vector>

#include "api/summary.h"
#include "compare/measures.h"
#include "netc/model.h"

namespace netc {

// How one output of a changed model differs from the original's, over any number of runs.
struct OutputChange {
  OutputInfo output;
  Index class_axis = 1;                 // Of probabilities.
  float threshold = kPictureThreshold;  // The least score of a box that counts.
  bool ranks_values = false;            // Whether the largest channel of plain values counts as a top class.

  Deviation deviation;  // Of the values; of detections, the scores, where a box without a match has 0.
  // The top classes, or the boxes that reach the threshold; and how many of those both models give.
  Index predictions = 0;
  Index same_predictions = 0;
  bool is_map = false;      // Whether an item has a top class at each of several positions.
  double least_cosine = 1;  // Between an item's plain values in the two models, as for embeddings.
  Index other_shapes = 0;   // Runs in which the shapes differ, so that nothing is compared.

  void add(const Tensor& changed, const Tensor& original);
  Index changed_predictions() const { return predictions - same_predictions; }
};

// One for each output, with nothing added yet.
std::vector<OutputChange> output_changes_of(const Model& model);

// Throws if the original's outputs for this sample have no finite value, since no change could show in them.
void require_comparable(std::span<const Tensor> outputs, const std::string& sample);

}  // namespace netc
