// The boxes come decoded, as decoding.h describes.

#include <cmath>

#include "onnx/mapping.h"
#include "onnx/operators/nms.h"

namespace netc::onnx {
namespace {

Wire image_numbers(Wire images) { return unsqueeze(to_floats(range(images)), {1}); }

// What Caffe gives if the whole batch has no detection.
Wire empty_rows(Wire images) { return concat({image_numbers(images), filled(*images.network, -1, {images, 6})}, 1); }

// The arguments are N x `length`, and the boxes have a further axis. Only the last step has a size that depends on the
// values, and it is never 0.
Wire detection_rows(Wire images, Wire length, Wire labels, Wire scores, Wire boxes, Wire marks) {
  const auto column = [](Wire x) { return reshape(x, {-1, 1}); };
  const Wire table = concat({column(expand(image_numbers(images), {images, length})), column(labels), column(scores),
                             reshape(boxes, {-1, 4})},
                            1);
  const Wire found = reshape(marks, {-1});
  const Wire is_empty = expand(1 - reduce("ReduceMax", found, {0}, true), {images});
  return unsqueeze(marked_rows(concat({table, empty_rows(images)}, 0), concat({found, is_empty}, 0)), {0, 1});
}

// Leaves the marks of the `count` best of each row. Of equal scores the first stay.
Wire keep_best(Wire marks, Wire scores, Wire count) {
  const Wire best = call("TopK", {where(greater(marks, 0), scores, kLowest), count}, {{"axis", 1}}, 2)[1];
  return call("ScatterElements", {marks * 0, best, call("GatherElements", {marks, best}, {{"axis", 1}})},
              {{"axis", 1}});
}

// For a least value that must be reached, the threshold that must be passed. Neither scores nor overlaps are negative.
float threshold_for(float least) { return least > 0 ? std::nextafter(least, 0.0F) : -1; }

}  // namespace

// Reached only if the sizes are free; otherwise the priors are constants.
Wires map(const op::PriorBox& op, const Node& node, Mapping& m) {
  const auto floats = [&](const Shape& shape, const std::vector<float>& values) {
    return m.network.constant(Tensor(shape, values));
  };
  Wires sides;
  Wires centres;
  for (Index i = 0; i < 2; ++i) {
    const Wire cells = m.size(node.inputs[0], 2 + i);
    sides.push_back(
        to_floats(op.image_size.empty() ? m.size(node.inputs[1], 2 + i) : m.network.integers({op.image_size[i]})));
    const Term step = op.steps.empty() ? Term(sides[i] / to_floats(cells)) : Term(op.steps[i]);
    centres.push_back((to_floats(range(cells)) + op.offset) * step);
  }
  std::vector<float> spans;
  for (std::size_t i = 0; i < op.widths.size(); ++i)
    spans.insert(spans.end(), {-op.widths[i] / 2, -op.heights[i] / 2, op.widths[i] / 2, op.heights[i] / 2});

  const Wire rows = unsqueeze(centres[0], {1, 2, 3}) * floats({4}, {0, 1, 0, 1});
  const Wire cells = rows + unsqueeze(centres[1], {1, 2}) * floats({4}, {1, 0, 1, 0});
  const Wire pixels = cells + floats({std::ssize(op.widths), 4}, spans);
  Wire corners = pixels / concat({sides[1], sides[0], sides[1], sides[0]}, 0);
  if (op.clip) corners = call("Clip", {corners, Term(0).like(corners), Term(1).like(corners)});
  const Wire variances = call("Expand", {floats({4}, op.variances), call("Shape", {corners})});
  return {reshape(concat({corners, variances}, 0), {1, 2, -1})};
}

Wires map(const op::DetectionOutput& op, const Node& node, Mapping& m) {
  const Wire images = m.size(node.inputs[1], 0);
  const Wire priors = m.size(node.inputs[1], 1);
  Shape labels;
  for (Index label = 0; label < op.classes; ++label) {
    if (label != op.background) labels.push_back(label);
  }
  const Index classes = std::ssize(labels);
  if (classes == 0 || op.top_k == 0 || op.keep_top_k == 0) return {unsqueeze(empty_rows(images), {0, 1})};

  // NonMaxSuppression has no top_k, so each class of each image becomes a list of its best boxes.
  const Wire length = op.top_k < 0 ? priors : minimum(priors, op.top_k);
  const Wire by_class = gather(transpose(m.input(node, 1), {0, 2, 1}), m.network.integers(labels), 1);
  const Wires best = call("TopK", {by_class, length}, {{"axis", 2}}, 2);
  const Wire label_column = m.network.constant(Integers{{classes, 1}, labels});
  const Wire slots = reshape(op.share_location ? best[1] : best[1] * op.classes + label_column, {0, -1});
  const Wire boxes = pick_rows(m.input(node), images, op.share_location ? priors : priors * op.classes, 4, slots);
  const Ranking ranking{images * classes, length, reshape(boxes, {-1, length, 4}), reshape(best[0], {-1, length})};

  const Wire total = length * classes;
  const Wire scores = reshape(best[0], {0, -1});
  Wire marks =
      reshape(survivors(ranking, {op.score_threshold, op.overlap_threshold, op.eta, op.keep_top_k}), {-1, total});
  if (op.keep_top_k > 0) marks = keep_best(marks, scores, minimum(total, op.keep_top_k));
  const Wire label_values = m.network.constant(Tensor({classes, 1}, {labels.begin(), labels.end()}));
  return {detection_rows(images, total, expand(label_values, {images, classes, length}), scores, boxes, marks)};
}

Wires map(const op::YoloOutput& op, const Node& node, Mapping& m) {
  const Wire images = m.size(node.inputs[0], 0);
  const Wire length = m.size(node.inputs[0], 1);
  const Wires best = call("TopK", {reduce("ReduceMax", m.input(node, 1), {2}, false), length}, {{"axis", 1}}, 2);
  const Wire boxes = pick_rows(m.input(node), images, length, 4, best[1]);
  const Wire labels = to_floats(call("ArgMax", {m.input(node, 2)}, {{"axis", 2}})) + 1;
  const Wire marks =
      survivors({images, length, boxes, best[0]}, {threshold_for(op.least_score), threshold_for(op.least_overlap)});
  return {detection_rows(images, length, pick_rows(labels, images, length, 1, best[1]), best[0], boxes, marks)};
}

Wires map(const op::SelectBoxes& op, const Node& node, Mapping& m) {
  const Wire images = m.size(node.inputs[0], 0);
  const Wire length = m.size(node.inputs[0], 1);
  const Wires best = call("TopK", {reduce("ReduceMax", m.input(node, 1), {2}, false), length}, {{"axis", 1}}, 2);
  const Wire boxes = pick_rows(m.input(node), images, length, 4, best[1]);
  const Wire labels =
      call("GatherElements", {squeeze(call("ArgMax", {m.input(node, 1)}, {{"axis", 2}}), 2), best[1]}, {{"axis", 1}});
  const Wire classes =
      to_floats(binary("Equal", unsqueeze(labels, {1}), unsqueeze(range(m.size(node.inputs[1], 2)), {1})));
  const Wire marks = survivors(
      {images, length, boxes, best[0], classes},
      {.score_threshold = op.score_threshold, .overlap_threshold = op.overlap_threshold, .most = op.keep_top_k});
  return {detection_rows(images, length, to_floats(labels), best[0], boxes,
                         keep_best(marks, best[0], minimum(length, op.keep_top_k)))};
}

}  // namespace netc::onnx
