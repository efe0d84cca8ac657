#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <queue>

#include "reference/compute.h"
#include "reference/selection.h"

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

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// One image's detections. A box is suppressed only by better ones, so it takes the candidates of all classes together,
// best first, and can stop at keep_top_k. It fetches them in bands of falling scores, and seldom needs a second.
class Detector {
 public:
  Detector(const op::DetectionOutput& op, Inputs inputs, Index image, const Scans& scans)
      : op_(op),
        inputs_(inputs),
        image_(image),
        scans_(scans),
        priors_(inputs[2].shape()[2] / 4),
        scores_(inputs[1].values().subspan(image * priors_ * op.classes, priors_ * op.classes)),
        classes_(op.classes, {op.top_k < 0 ? priors_ : std::min(op.top_k, priors_), op.overlap_threshold}) {
    if (op.background >= 0 && op.background < op.classes) classes_[op.background].left = 0;
    for (const Class& each : classes_) left_ += each.left;
  }

  // By label, then by falling score.
  void append_rows(std::vector<float>& rows) {
    Index wanted = 2 * (op_.keep_top_k < 0 ? left_ : std::min(op_.keep_top_k, left_));
    for (float upper = kInfinity; !is_done(); wanted *= 4) {
      const float lower = estimate_cut(wanted, upper);
      for (Ranking band = collect(lower, upper); !band.empty() && !is_done();) examine(band.take_best());
      if (!(lower > op_.score_threshold)) break;
      upper = lower;
    }
    for (const Class& each : classes_) rows.insert(rows.end(), each.rows.begin(), each.rows.end());
  }

 private:
  struct Class {
    Index left;  // Of its top_k.
    float overlap_threshold;
    KeptBoxes kept;
    std::vector<float> rows;
  };

  bool is_done() const { return left_ == 0 || kept_ == op_.keep_top_k; }

  // A score below `upper` such that about `wanted` lie between the two, judged from a few priors.
  float estimate_cut(Index wanted, float upper) const {
    constexpr Index kStep = 23;
    const Index rank = wanted / kStep + 2;
    std::priority_queue<float, std::vector<float>, std::greater<>> best;
    float cut = op_.score_threshold;
    for (Index prior = 0; prior < priors_; prior += kStep) {
      for (Index label = 0; label < op_.classes; ++label) {
        const float score = scores_[prior * op_.classes + label];
        if (classes_[label].left == 0 || !(score > cut && score < upper)) continue;
        best.push(score);
        if (std::ssize(best) < rank) continue;
        cut = best.top();
        best.pop();
      }
    }
    return cut;
  }

  // The scores above `lower` and up to `upper`, of the classes that still take candidates.
  Ranking collect(float lower, float upper) const {
    constexpr Index kChunkScores = 512;
    const Index chunk = std::min(ceil_div(kChunkScores, op_.classes), priors_) * op_.classes;
    std::vector<float> floors(chunk, lower);
    for (Index label = 0; label < op_.classes; ++label) {
      for (Index i = label; classes_[label].left == 0 && i < chunk; i += op_.classes) floors[i] = kInfinity;
    }
    std::vector<Index> found(chunk);
    Ranking band;
    for (Index first = 0; first < std::ssize(scores_); first += chunk) {
      const auto scores = scores_.subspan(first, std::min(chunk, std::ssize(scores_) - first));
      for (const Index i : std::span(found).first(scans_.find_above(scores, floors.data(), found.data()))) {
        if (scores[i] <= upper) band.add(scores[i], i % op_.classes * priors_ + (first + i) / op_.classes);
      }
    }
    return band;
  }

  void examine(Index candidate) {
    const Index label = candidate / priors_;
    const Index prior = candidate % priors_;
    Class& own = classes_[label];
    if (own.left == 0) return;
    --own.left;
    --left_;
    const Index slot = image_ * priors_ + prior;
    const float* offsets = inputs_[0].data() + 4 * (op_.share_location ? slot : slot * op_.classes + label);
    const float* corners = inputs_[2].data() + 4 * prior;
    Box box = decode(op_, offsets, corners, corners + 4 * priors_);
    if (op_.clip) {
      for (float* side : {&box.left, &box.top, &box.right, &box.bottom}) *side = std::clamp(*side, 0.0F, 1.0F);
    }
    if (own.kept.size() > 0 && !(own.kept.largest_overlap(box, scans_, kInfinity) <= own.overlap_threshold)) return;
    own.kept.add(box);
    ++kept_;
    own.rows.insert(own.rows.end(), {static_cast<float>(image_), static_cast<float>(label),
                                     scores_[prior * op_.classes + label], box.left, box.top, box.right, box.bottom});
    if (op_.eta < 1 && own.overlap_threshold > 0.5F) own.overlap_threshold *= op_.eta;
  }

  const op::DetectionOutput& op_;
  Inputs inputs_;
  Index image_;
  const Scans& scans_;
  Index priors_;
  std::span<const float> scores_;
  std::vector<Class> classes_;
  Index left_ = 0;
  Index kept_ = 0;
};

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

Outputs select(const op::DetectionOutput& op, Inputs inputs, const Scans& scans) {
  const Index images = inputs[0].shape()[0];
  std::vector<float> rows;
  for (Index image = 0; image < images; ++image) Detector(op, inputs, image, scans).append_rows(rows);
  return {detection_rows(std::move(rows), images)};
}

Outputs compute(const op::DetectionOutput& op, Inputs inputs, Shapes /*shapes*/) {
  return select(op, inputs, kPlainScans);
}

}  // namespace netc::reference
