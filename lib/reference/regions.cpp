#include <algorithm>
#include <cmath>
#include <limits>

#include "reference/compute.h"
#include "reference/positions.h"
#include "reference/selection.h"

namespace netc::reference {
namespace {

// A region's corners are pixels that belong to it.
Box covered(const Box& region) { return {region.left, region.top, region.right + 1, region.bottom + 1}; }

struct Candidate {
  float score;
  Box region;
};

std::vector<Candidate> find_candidates(const op::Proposal& op, Inputs inputs) {
  const Index columns = inputs[0].shape()[3];
  const Index cells = inputs[0].shape()[2] * columns;
  const Index anchors = std::ssize(op.anchors) / 4;
  const std::span<const float> image = inputs[2].values();
  const float least_height = op.least_side * image[2];
  const float least_width = op.least_side * image[op.native && image.size() > 3 ? 3 : 2];
  const auto inside = [](float position, float side) { return std::max(0.0F, std::min(position, side - 1)); };

  std::vector<Candidate> candidates;
  for (Index i = 0; i < cells * anchors; ++i) {
    const Index cell = i / anchors;
    const Index row = cell / columns;
    const float* corners = op.anchors.data() + i % anchors * 4;
    const Box anchor = covered({corners[0], corners[1], corners[2], corners[3]});
    const auto offset = [&](Index which) { return inputs[1].data()[(i % anchors * 4 + which) * cells + cell]; };
    const float x = static_cast<float>(cell % columns) * op.stride + anchor.left + anchor.width() / 2;
    const float y = static_cast<float>(row) * op.stride + anchor.top + anchor.height() / 2;
    const Box box = centred_box(offset(0) * anchor.width() + x, offset(1) * anchor.height() + y,
                                std::exp(offset(2)) * anchor.width(), std::exp(offset(3)) * anchor.height());
    const Box region{inside(box.left, image[1]), inside(box.top, image[0]), inside(box.right, image[1]),
                     inside(box.bottom, image[0])};
    const bool is_large = covered(region).width() >= least_width && covered(region).height() >= least_height;
    const float score = is_large ? inputs[0].data()[(anchors + i % anchors) * cells + cell] : 0;
    if ((is_large || op.native) && !std::isnan(score)) candidates.push_back({score, region});
  }
  return candidates;
}

struct Interval {
  Index first;
  Index last;
};

// The pixels of one bin along one axis, of a region from `start` to `end` in the image.
Interval bin_interval(const op::RoiPool& op, float start, float end, Index bin, Index bins, Index side) {
  const float origin = op.position_sensitive ? std::round(start) * op.scale : std::round(start * op.scale);
  const float length = op.position_sensitive ? std::max((std::round(end) + 1) * op.scale - origin, 0.1F)
                                             : std::max(std::round(end * op.scale) - origin + 1, 1.0F);
  const auto edge = [&](Index index) {
    return static_cast<float>(index) * (length / static_cast<float>(bins)) + (op.position_sensitive ? origin : 0);
  };
  const auto pixel = [&](float rounded) {
    const double position = rounded + (op.position_sensitive ? 0 : origin);
    return position > 0 ? static_cast<Index>(std::min(position, static_cast<double>(side))) : 0;
  };
  return {pixel(std::floor(edge(bin))), pixel(std::ceil(edge(bin + 1)))};
}

float pool_bin(const float* plane, Index width, const Bin& bin, bool averages) {
  if (bin.height * bin.width == 0) return 0;
  float result = averages ? 0 : std::numeric_limits<float>::lowest();
  for (Index row = bin.top; row < bin.top + bin.height; ++row) {
    for (const float value : std::span(plane + row * width + bin.left, bin.width))
      result = averages ? result + value : std::max(result, value);
  }
  return averages ? result / static_cast<float>(bin.height * bin.width) : result;
}

}  // namespace

Outputs select(const op::Proposal& op, Inputs inputs, const Scans& scans) {
  const std::vector<Candidate> candidates = find_candidates(op, inputs);
  Ranking ranking;
  for (Index i = 0; i < std::ssize(candidates); ++i) ranking.add(candidates[i].score, i);
  KeptBoxes kept;
  std::vector<float> rows;
  std::vector<float> scores;
  for (Index rank = 0; rank < op.top_k && !ranking.empty() && kept.size() < op.keep_top_k; ++rank) {
    const auto& [score, region] = candidates[ranking.take_best()];
    if (kept.largest_overlap(covered(region), scans) > op.overlap_threshold) continue;
    kept.add(covered(region));
    rows.insert(rows.end(), {0, region.left, region.top, region.right, region.bottom});
    scores.push_back(score);
  }
  return {Tensor({kept.size(), 5}, rows), Tensor({kept.size()}, scores)};
}

Outputs compute(const op::Proposal& op, Inputs inputs, Shapes /*shapes*/) { return select(op, inputs, kPlainScans); }

Index region_item(const float* region, Index items) {
  if (!is_position(region[0], items))
    fail(ErrorKind::kInput, "a region names the item {} of a batch of {}", region[0], items);
  return static_cast<Index>(region[0]);
}

Bin region_bin(const op::RoiPool& op, const float* region, Index bin, const Shape& map) {
  const Interval rows = bin_interval(op, region[2], region[4], bin / op.bins[1], op.bins[0], map[2]);
  const Interval columns = bin_interval(op, region[1], region[3], bin % op.bins[1], op.bins[1], map[3]);
  return {rows.first, columns.first, std::max<Index>(rows.last - rows.first, 0),
          std::max<Index>(columns.last - columns.first, 0)};
}

Outputs compute(const op::RoiPool& op, Inputs inputs, Shapes shapes) {
  const Shape& x = inputs[0].shape();
  const Index channels = shapes[0][1];
  const Index bins = op.bins[0] * op.bins[1];
  Tensor output = Tensor::uninitialized(shapes[0]);
  float* out = output.writable().data();
  for (Index i = 0; i < shapes[0][0]; ++i) {
    const float* region = inputs[1].data() + i * 5;
    const Index item = region_item(region, x[0]);
    for (Index bin = 0; bin < bins; ++bin) {
      const Bin pixels = region_bin(op, region, bin, x);
      for (Index channel = 0; channel < channels; ++channel) {
        const Index plane = item * x[1] + (op.position_sensitive ? channel * bins + bin : channel);
        out[(i * channels + channel) * bins + bin] =
            pool_bin(inputs[0].data() + plane * x[2] * x[3], x[3], pixels, op.position_sensitive);
      }
    }
  }
  return {output};
}

}  // namespace netc::reference
