#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "reference/boxes.h"
#include "reference/compute.h"

namespace netc::reference {
namespace {

Box decode(const op::DetectionOutput& op, const float* offsets, const float* corners, const float* variances) {
  std::array<float, 4> by{};
  for (int i = 0; i < 4; ++i) by[i] = op.variance_in_target ? offsets[i] : variances[i] * offsets[i];
  const Box prior{corners[0], corners[1], corners[2], corners[3]};
  const float width = op.coding == op::BoxCoding::kCorner ? 1 : prior.width();
  const float height = op.coding == op::BoxCoding::kCorner ? 1 : prior.height();
  if (op.coding == op::BoxCoding::kCenterSize) {
    return centred_box(by[0] * width + (prior.left + prior.right) / 2, by[1] * height + (prior.top + prior.bottom) / 2,
                       std::exp(by[2]) * width, std::exp(by[3]) * height);
  }
  return {prior.left + by[0] * width, prior.top + by[1] * height, prior.right + by[2] * width,
          prior.bottom + by[3] * height};
}

struct Candidate {
  float score;  // Never NaN, which is above no threshold.
  int label;
  int prior;
};

// Ties fall as a stable sort leaves them.
constexpr auto kRanksBefore = [](const Candidate& a, const Candidate& b) {
  return std::tie(b.score, a.label, a.prior) < std::tie(a.score, b.label, b.prior);
};

// The top_k of each class that score above the threshold, in no order.
std::vector<Candidate> find_candidates(const op::DetectionOutput& op, const float* scores, Index priors) {
  const Index limit = op.top_k < 0 ? priors : std::min(op.top_k, priors);
  if (limit == 0) return {};
  std::vector<std::vector<Candidate>> by_label(op.classes);
  std::vector<float> floors(op.classes, op.score_threshold);
  const auto cut_to_limit = [&](int label) {
    std::vector<Candidate>& best = by_label[label];
    std::ranges::nth_element(best, best.begin() + limit - 1, kRanksBefore);
    best.resize(limit);
    floors[label] = best.back().score;  // No later prior can get in without beating it.
  };
  for (int prior = 0; prior < priors; ++prior) {
    for (int label = 0; label < op.classes; ++label) {
      const float score = scores[prior * op.classes + label];
      if (!(score > floors[label]) || label == op.background) continue;
      by_label[label].push_back({score, label, prior});
      if (std::ssize(by_label[label]) == 2 * limit) cut_to_limit(label);
    }
  }
  std::vector<Candidate> candidates;
  for (int label = 0; label < op.classes; ++label) {
    if (std::ssize(by_label[label]) > limit) cut_to_limit(label);
    candidates.insert(candidates.end(), by_label[label].begin(), by_label[label].end());
  }
  return candidates;
}

struct Detection {
  float score;
  Box box;
};

// One image's detections, by label, then by falling score. A box is suppressed only by better ones, so taking all
// classes together, best first, can stop at keep_top_k.
std::vector<std::vector<Detection>> detect(const op::DetectionOutput& op, Inputs inputs, Index image) {
  const Index priors = inputs[2].shape()[2] / 4;
  const Index boxes_per_prior = op.share_location ? 1 : op.classes;
  std::vector<Candidate> heap = find_candidates(op, inputs[1].data() + image * priors * op.classes, priors);
  const auto ranks_after = [](const Candidate& a, const Candidate& b) { return kRanksBefore(b, a); };
  std::ranges::make_heap(heap, ranks_after);

  std::vector<std::vector<Detection>> kept(op.classes);
  std::vector<float> thresholds(op.classes, op.overlap_threshold);
  for (Index count = 0; !heap.empty() && count != op.keep_top_k; heap.pop_back()) {
    std::ranges::pop_heap(heap, ranks_after);
    const Candidate& best = heap.back();
    const Index slot = (image * priors + best.prior) * boxes_per_prior + (op.share_location ? 0 : best.label);
    const float* corners = inputs[2].data() + Index{best.prior} * 4;
    const Box box = decode(op, inputs[0].data() + slot * 4, corners, corners + priors * 4);
    float& threshold = thresholds[best.label];
    const auto leaves_room = [&](const Detection& other) { return overlap(box, other.box) <= threshold; };
    if (!std::ranges::all_of(kept[best.label], leaves_room)) continue;
    kept[best.label].push_back({best.score, box});
    ++count;
    if (op.eta < 1 && threshold > 0.5F) threshold *= op.eta;
  }
  return kept;
}

}  // namespace

Outputs compute(const op::PriorBox& op, Inputs inputs, Shapes shapes) {
  const Shape& map = inputs[0].shape();
  const auto image_side = [&](int axis) {
    return static_cast<float>(op.image_size.empty() ? inputs[1].shape()[2 + axis] : op.image_size[axis]);
  };
  const auto centre = [&](int axis, Index cell) {
    const float step = op.steps.empty() ? image_side(axis) / static_cast<float>(map[2 + axis]) : op.steps[axis];
    return (static_cast<float>(cell) + op.offset) * step;
  };
  const float height = image_side(0);
  const float width = image_side(1);

  Tensor output = Tensor::uninitialized(shapes[0]);
  float* corners = output.writable().data();
  float* variances = corners + shapes[0][2];
  for (Index cell = 0; cell < map[2] * map[3]; ++cell) {
    for (std::size_t i = 0; i < op.widths.size(); ++i) {
      const Box box = centred_box(centre(1, cell % map[3]), centre(0, cell / map[3]), op.widths[i], op.heights[i]);
      for (const float corner : {box.left / width, box.top / height, box.right / width, box.bottom / height}) {
        *corners++ = op.clip ? std::clamp(corner, 0.0F, 1.0F) : corner;
      }
      variances = std::ranges::copy(op.variances, variances).out;
    }
  }
  return {output};
}

Outputs compute(const op::DetectionOutput& op, Inputs inputs, Shapes /*shapes*/) {
  const Index images = inputs[0].shape()[0];
  std::vector<float> rows;
  for (Index image = 0; image < images; ++image) {
    const std::vector<std::vector<Detection>> kept = detect(op, inputs, image);
    for (Index label = 0; label < op.classes; ++label) {
      for (const auto& [score, box] : kept[label]) {
        rows.insert(rows.end(), {static_cast<float>(image), static_cast<float>(label), score, box.left, box.top,
                                 box.right, box.bottom});
      }
    }
  }
  return {detection_rows(std::move(rows), images)};
}

}  // namespace netc::reference
