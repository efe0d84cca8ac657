#include <algorithm>
#include <array>

#include "reference/compute.h"
#include "reference/selection.h"

namespace netc::reference {
namespace {

// Each box's first class with the highest score. A box without one above the threshold keeps that as its score.
struct BestClasses {
  std::vector<float> scores;
  std::vector<Index> labels;

  BestClasses(const op::SelectBoxes& op, Index boxes) : scores(boxes, op.score_threshold), labels(boxes) {}

  void take(Index box, Index label, float score) {
    scores[box] = score;
    labels[box] = label;
  }
};

BestClasses best_in_planes(const op::SelectBoxes& op, const float* fields, Index boxes, const Scans& scans) {
  BestClasses best(op, boxes);
  std::vector<Index> found(boxes);
  for (Index label = 0; label < op.classes; ++label) {
    const std::span plane(fields + (op.first_class() + label) * boxes, boxes);
    for (const Index box : std::span(found).first(scans.find_above(plane, best.scores.data(), found.data())))
      best.take(box, label, plane[box]);
  }
  return best;
}

// Of those that are not NaN, or 0. The lanes let the compiler use vectors.
float highest_of(std::span<const float> values) {
  std::array<float, 4> lanes{};
  for (; values.size() >= lanes.size(); values = values.subspan(lanes.size())) {
    for (std::size_t i = 0; i < lanes.size(); ++i) lanes[i] = values[i] > lanes[i] ? values[i] : lanes[i];
  }
  for (const float value : values) lanes[0] = std::max(lanes[0], value);
  return std::ranges::max(lanes);
}

BestClasses best_in_rows(const op::SelectBoxes& op, const float* row, Index boxes, Index length) {
  BestClasses best(op, boxes);
  for (Index box = 0; box < boxes; ++box, row += length) {
    if (!(row[4] > op.score_threshold)) continue;  // No class can raise it.
    const std::span classes(row + op.first_class(), op.classes);
    const float highest = highest_of(classes);
    const float score = op.layout == op::BoxFields::kProbabilities ? row[4] * highest : highest;
    if (score > op.score_threshold) best.take(box, std::ranges::find(classes, highest) - classes.begin(), score);
  }
  return best;
}

void append_selected(const op::SelectBoxes& op, Inputs inputs, Index image, const Scans& scans,
                     std::vector<float>& rows) {
  const Shape& shape = inputs[0].shape();
  const float* fields = inputs[0].data() + image * shape[1] * shape[2];
  const Index boxes = shape[op.box_axis()];
  const bool has_planes = op.layout == op::BoxFields::kScores;
  const BestClasses best =
      has_planes ? best_in_planes(op, fields, boxes, scans) : best_in_rows(op, fields, boxes, shape[2]);
  Ranking ranking;
  for (Index box = 0; box < boxes; ++box) {
    if (best.scores[box] > op.score_threshold) ranking.add(best.scores[box], box);
  }
  const auto side = [&](Index axis) { return inputs.size() == 2 ? static_cast<float>(inputs[1].shape()[axis]) : 1; };
  std::vector<KeptBoxes> kept(op.classes);
  for (Index count = 0; count < op.keep_top_k && !ranking.empty();) {
    const Index index = ranking.take_best();
    const auto at = [&](Index field) { return fields[has_planes ? field * boxes + index : index * shape[2] + field]; };
    const Box box = centred_box(at(0) / side(3), at(1) / side(2), at(2) / side(3), at(3) / side(2));
    const Index label = best.labels[index];
    if (kept[label].largest_overlap(box, scans) > op.overlap_threshold) continue;
    kept[label].add(box);
    ++count;
    rows.insert(rows.end(), {static_cast<float>(image), static_cast<float>(label), best.scores[index], box.left,
                             box.top, box.right, box.bottom});
  }
}

}  // namespace

Outputs select(const op::SelectBoxes& op, Inputs inputs, const Scans& scans) {
  const Index images = inputs[0].shape()[0];
  std::vector<float> rows;
  for (Index image = 0; image < images; ++image) append_selected(op, inputs, image, scans, rows);
  return {detection_rows(std::move(rows), images)};
}

Outputs compute(const op::SelectBoxes& op, Inputs inputs, Shapes /*shapes*/) { return select(op, inputs, kPlainScans); }

}  // namespace netc::reference
