#include <algorithm>

#include "graph/rule_checks.h"

namespace netc::rules::detection {

Shapes rule(const op::PriorBox& op, Inputs inputs) {
  require_inputs(inputs, 2, 2);
  std::ranges::for_each(inputs, require_images);
  require(!op.widths.empty() && op.heights.size() == op.widths.size(), "it has no box sizes");
  require(op.variances.size() == 4, "it needs four variances");
  require(op.steps.empty() || op.steps.size() == 2, "it needs two steps or none");
  if (!op.image_size.empty()) require_sizes("image size", op.image_size, 2, 1);
  return {{1, 2, inputs[0][2] * inputs[0][3] * std::ssize(op.widths) * 4}};
}

Shapes rule(const op::DetectionOutput& op, Inputs inputs) {
  require_inputs(inputs, 3, 3);
  const Shape& offsets = inputs[0];
  const Shape& scores = inputs[1];
  require_sizes("number of classes", {op.classes}, 1, 1);
  require(inputs[2].size() >= 3 && inputs[2][0] >= 1 && inputs[2][1] >= 2 && element_count(inputs[2]) > 0 &&
              inputs[2][2] % 4 == 0,
          "its priors, {}, are not 1 x 2 x (4 * boxes)", to_string(inputs[2]));
  require(!offsets.empty() && !scores.empty() && offsets[0] == scores[0],
          "its offsets {} and scores {} differ in batch", to_string(offsets), to_string(scores));
  const Index priors = inputs[2][2] / 4;
  require(element_count(offsets, 1, std::ssize(offsets)) == priors * 4 * (op.share_location ? 1 : op.classes),
          "its offsets, {}, do not suit {} priors", to_string(offsets), priors);
  require(element_count(scores, 1, std::ssize(scores)) == priors * op.classes,
          "its scores, {}, do not suit {} priors of {} classes", to_string(scores), priors, op.classes);
  Index rows = op.classes * (op.top_k < 0 ? priors : std::min(priors, op.top_k));
  if (op.keep_top_k >= 0) rows = std::min(rows, op.keep_top_k);
  return {{1, 1, offsets[0] * std::max<Index>(rows, 1), 7}};
}

Shapes rule(const op::YoloOutput& op, Inputs inputs) {
  require_inputs(inputs, 1, kMaxElements);
  require_sizes("number of classes", {op.classes}, 1, 1);
  require_sizes("number of boxes", op.boxes, inputs.size(), 1);
  Index rows = 0;
  Index anchors = 0;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Shape& map = inputs[i];
    require_images(map);
    require(map[0] == inputs[0][0] && map[1] == op.boxes[i] * (5 + op.classes),
            "its input {} does not suit {} boxes of {} classes", to_string(map), op.boxes[i], op.classes);
    rows += map[0] * op.boxes[i] * map[2] * map[3];
    anchors += op.boxes[i];
  }
  require(std::ssize(op.widths) == anchors && std::ssize(op.heights) == anchors, "it needs the sizes of {} boxes",
          anchors);
  return {{1, 1, std::max(rows, inputs[0][0]), 7}};
}

Shapes rule(const op::SelectBoxes& op, Inputs inputs) {
  require_inputs(inputs, 1, 2);
  const Shape& x = inputs[0];
  require_sizes("number of classes and of boxes", {op.classes, op.keep_top_k}, 2, 1);
  require(x.size() == 3 && x[3 - op.box_axis()] >= op.first_class() + op.classes,
          "its input {} does not suit boxes of {} classes", to_string(x), op.classes);
  require(op.score_threshold >= 0 && op.overlap_threshold >= 0, "its thresholds must not be negative");
  if (inputs.size() == 2) require_images(inputs[1]);
  return {{1, 1, x[0] * std::clamp<Index>(x[op.box_axis()], 1, op.keep_top_k), 7}};
}

Shapes rule(const op::Proposal& op, Inputs inputs) {
  require_inputs(inputs, 3, 3);
  const Shape& scores = inputs[0];
  require_images(scores);
  require_sizes("number of regions", {op.top_k, op.keep_top_k}, 2, 1);
  const Index anchors = std::ssize(op.anchors) / 4;
  require(anchors > 0 && op.anchors.size() % 4 == 0, "it has no anchors");
  require(scores[0] == 1, "it takes one image at a time, not {}", scores[0]);
  require(scores[1] == 2 * anchors && inputs[1] == Shape{1, 4 * anchors, scores[2], scores[3]},
          "its scores {} and offsets {} do not suit {} anchors", to_string(scores), to_string(inputs[1]), anchors);
  require(element_count(inputs[2]) >= 3, "its third input, {}, lacks the image's height, width and scale",
          to_string(inputs[2]));
  const Index rows = std::min({anchors * scores[2] * scores[3], op.top_k, op.keep_top_k});
  return {{rows, 5}, {rows}};
}

Shapes rule(const op::RoiPool& op, Inputs inputs) {
  require_inputs(inputs, 2, 2);
  const Shape& regions = inputs[1];
  require_images(inputs[0]);
  require_sizes("pooled size", op.bins, 2, 1);
  require(!regions.empty() && element_count(regions, 1, std::ssize(regions)) == 5, "its regions, {}, are not rows of 5",
          to_string(regions));
  const Index share = op.position_sensitive ? op.bins[0] * op.bins[1] : 1;
  require(inputs[0][1] % share == 0, "{} bins do not divide {} channels", share, inputs[0][1]);
  return {{regions[0], inputs[0][1] / share, op.bins[0], op.bins[1]}};
}

}  // namespace netc::rules::detection
