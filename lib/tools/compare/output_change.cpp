#include "compare/output_change.h"

#include <algorithm>
#include <cmath>

#include "api/model_data.h"
#include "reference/boxes.h"
#include "verify/comparison.h"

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
    if (row[2] < change.threshold) continue;
    const float score = matching_score(row, changed);
    change.deviation.add(score, row[2]);
    ++change.predictions;
    change.same_predictions += score >= change.threshold ? 1 : 0;
  }
  for (Index at = 0; at < changed.size(); at += kDetectionSize) {  // Those that are new.
    const float* row = changed.data() + at;
    if (row[2] < change.threshold) continue;
    const float score = matching_score(row, original);
    if (score >= change.threshold) continue;
    change.deviation.add(row[2], score);
    ++change.predictions;
  }
}

// At every position on the other axes.
void add_top_classes(OutputChange& change, const Tensor& changed, const Tensor& original) {
  const Index classes = original.shape()[change.class_axis];
  const Index area = element_count(original.shape(), change.class_axis + 1, std::ssize(original.shape()));
  change.is_map |= area > 1;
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

// The least among the items, over the places where both are finite.
double least_cosine_of(const Tensor& changed, const Tensor& original) {
  const Index size = original.size();
  const Index item_size = original.shape().size() > 1 && size > 0 ? size / original.shape()[0] : size;
  double least = 1;
  for (Index item = 0; item < size; item += item_size) {
    double products = 0;
    double changed_squares = 0;
    double original_squares = 0;
    for (Index at = item; at < item + item_size; ++at) {
      const double a = changed.data()[at];
      const double b = original.data()[at];
      if (!std::isfinite(a) || !std::isfinite(b)) continue;
      products += a * b;
      changed_squares += a * a;
      original_squares += b * b;
    }
    const double lengths = std::sqrt(changed_squares * original_squares);
    if (changed_squares + original_squares > 0) least = std::min(least, lengths > 0 ? products / lengths : 0);
  }
  return least;
}

Index class_axis_of(const Graph& graph, ValueId output) {
  for (const Node& node : graph.nodes) {
    if (const auto* softmax = std::get_if<op::Softmax>(&node.op); softmax != nullptr && node.outputs[0] == output)
      return softmax->axis;
  }
  return 1;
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
  is_map |= output.kind == OutputKind::kClassMap;
  if (output.kind != OutputKind::kValues) return;
  least_cosine = std::min(least_cosine, least_cosine_of(changed, original));
  if (ranks_values && original.shape().size() > 1 && original.shape()[1] > 1) add_top_classes(*this, changed, original);
}

std::vector<OutputChange> output_changes_of(const Model& model) {
  const Graph& graph = internals(model).graph();
  std::vector<OutputChange> changes;
  changes.reserve(graph.outputs.size());
  for (std::size_t i = 0; i < graph.outputs.size(); ++i)
    changes.push_back({model.outputs()[i], class_axis_of(graph, graph.outputs[i].value)});
  return changes;
}

void require_comparable(std::span<const Tensor> outputs, const std::string& sample) {
  if (std::ranges::any_of(outputs, has_finite_value)) return;
  throw Error(ErrorKind::kInput,
              "the outputs have no finite value for it, so no change could show; give another sample", {sample});
}

}  // namespace netc
