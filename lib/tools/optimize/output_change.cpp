#include "optimize/output_change.h"

#include <algorithm>

#include "api/summary.h"
#include "reference/boxes.h"

namespace netc {
namespace {

constexpr Index kDetectionSize = 7;  // Image, label, score and corners.
constexpr float kLeastOverlap = 0.5F;

// The score of the same image's and label's box that overlaps this one most, if any does enough.
float matching_score(const float* row, const Tensor& detections) {
  const auto box = [](const float* of) { return reference::Box{of[3], of[4], of[5], of[6]}; };
  float best = kLeastOverlap;
  float score = 0;
  for (Index at = 0; at < detections.size(); at += kDetectionSize) {
    const float* other = detections.data() + at;
    const float overlap =
        std::equal(row + 3, row + kDetectionSize, other + 3) ? 1 : reference::overlap(box(row), box(other));
    if (other[0] != row[0] || other[1] != row[1] || overlap <= best) continue;
    best = overlap;
    score = other[2];
  }
  return score;
}

void add_detections(OutputChange& change, const Tensor& changed, const Tensor& original) {
  for (Index at = 0; at < original.size(); at += kDetectionSize) {
    const float* row = original.data() + at;
    if (row[2] < kPictureThreshold) continue;
    const float score = matching_score(row, changed);
    change.deviation.add(score, row[2]);
    ++change.predictions;
    change.same_predictions += score >= kPictureThreshold ? 1 : 0;
  }
  for (Index at = 0; at < changed.size(); at += kDetectionSize) {  // Those that are new.
    const float* row = changed.data() + at;
    if (row[2] < kPictureThreshold) continue;
    const float score = matching_score(row, original);
    if (score >= kPictureThreshold) continue;
    change.deviation.add(row[2], score);
    ++change.predictions;
  }
}

// At every position on the other axes.
void add_top_classes(OutputChange& change, const Tensor& changed, const Tensor& original) {
  const Index classes = original.shape()[change.class_axis];
  const Index area = element_count(original.shape(), change.class_axis + 1, std::ssize(original.shape()));
  const auto top_class = [&](const float* scores) {
    Index best = 0;
    for (Index c = 1; c < classes; ++c) best = scores[c * area] > scores[best * area] ? c : best;
    return best;
  };
  for (Index item = 0, size = original.size(); item < size; item += classes * area) {
    for (Index at = item; at < item + area; ++at, ++change.predictions)
      change.same_predictions += top_class(changed.data() + at) == top_class(original.data() + at) ? 1 : 0;
  }
}

}  // namespace

void OutputChange::add(const Tensor& changed, const Tensor& original) {
  if (output.kind == OutputKind::kDetections) return add_detections(*this, changed, original);
  if (changed.shape() != original.shape()) {
    ++other_shapes;
    return;
  }
  for (Index i = 0, size = original.size(); i < size; ++i) {
    deviation.add(changed.data()[i], original.data()[i]);
    if (output.kind != OutputKind::kClassMap) continue;
    ++predictions;
    same_predictions += changed.data()[i] == original.data()[i] ? 1 : 0;
  }
  if (output.kind == OutputKind::kProbabilities) add_top_classes(*this, changed, original);
}

}  // namespace netc
