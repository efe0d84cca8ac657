#include <algorithm>
#include <cmath>

#include "reference/compute.h"
#include "reference/selection.h"

namespace netc::reference {
namespace {

struct Detection {
  float score;
  Index label;
  Box box;
};

// Only a box's best class counts, since it would suppress the same box under any other.
void add_candidates(const op::YoloOutput& op, const Tensor& map, Index image, Index first_anchor,
                    std::vector<Detection>& found) {
  const Shape& shape = map.shape();
  const Index cells = shape[2] * shape[3];
  const Index boxes = shape[1] / (5 + op.classes);
  const auto height = static_cast<float>(shape[2]);
  const auto width = static_cast<float>(shape[3]);
  for (Index i = 0; i < cells * boxes; ++i) {
    const Index cell = i / boxes;
    const Index row = cell / shape[3];
    const Index anchor = first_anchor + i % boxes;
    const float* values = map.data() + (image * boxes + i % boxes) * (5 + op.classes) * cells + cell;
    const auto at = [&](Index field) { return values[field * cells]; };
    const float objectness = sigmoid(at(4));
    if (objectness < op.least_score) continue;  // No class can raise it.
    Index best = 0;
    for (Index label = 1; label < op.classes; ++label) best = at(5 + label) > at(5 + best) ? label : best;
    float total = 0;
    for (Index label = 0; op.softmax && label < op.classes; ++label) total += std::exp(at(5 + label) - at(5 + best));
    const float score = objectness * (op.softmax ? 1 / total : sigmoid(at(5 + best)));
    if (!(score >= op.least_score)) continue;
    found.push_back(
        {score, best + 1,
         centred_box((static_cast<float>(cell % shape[3]) + sigmoid(at(0))) / width,
                     (static_cast<float>(row) + sigmoid(at(1))) / height, std::exp(at(2)) * op.widths[anchor] / width,
                     std::exp(at(3)) * op.heights[anchor] / height)});
  }
}

}  // namespace

Outputs select(const op::YoloOutput& op, Inputs inputs, const Scans& scans) {
  const Index images = inputs[0].shape()[0];
  std::vector<float> rows;
  for (Index image = 0; image < images; ++image) {
    std::vector<Detection> found;
    for (Index i = 0, anchor = 0; i < std::ssize(inputs); anchor += op.boxes[i++])
      add_candidates(op, inputs[i], image, anchor, found);
    std::ranges::stable_sort(found, std::greater<>(), &Detection::score);
    KeptBoxes kept;
    for (const Detection& detection : found) {
      const Box& box = detection.box;
      if (kept.largest_overlap(box, scans) >= op.least_overlap) continue;
      kept.add(box);
      rows.insert(rows.end(), {static_cast<float>(image), static_cast<float>(detection.label), detection.score,
                               box.left, box.top, box.right, box.bottom});
    }
  }
  return {detection_rows(std::move(rows), images)};
}

Outputs compute(const op::YoloOutput& op, Inputs inputs, Shapes /*shapes*/) { return select(op, inputs, kPlainScans); }

}  // namespace netc::reference
