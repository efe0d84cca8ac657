#include <algorithm>
#include <cmath>
#include <limits>

#include "base/error.h"
#include "reference/boxes.h"
#include "reference/compute.h"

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

float pool_bin(const float* plane, Index width, Interval rows, Interval columns, bool averages) {
  if (rows.last <= rows.first || columns.last <= columns.first) return 0;
  float result = averages ? 0 : std::numeric_limits<float>::lowest();
  for (Index row = rows.first; row < rows.last; ++row) {
    for (Index column = columns.first; column < columns.last; ++column) {
      const float value = plane[row * width + column];
      result = averages ? result + value : std::max(result, value);
    }
  }
  return averages ? result / static_cast<float>((rows.last - rows.first) * (columns.last - columns.first)) : result;
}

}  // namespace

Outputs compute(const op::Proposal& op, Inputs inputs, Shapes /*shapes*/) {
  std::vector<Candidate> candidates = find_candidates(op, inputs);
  std::ranges::stable_sort(candidates, std::greater<>(), &Candidate::score);
  candidates.resize(std::min(std::ssize(candidates), op.top_k));
  std::vector<Box> kept;
  std::vector<float> rows;
  std::vector<float> scores;
  for (const auto& [score, region] : candidates) {
    if (std::ssize(kept) == op.keep_top_k) break;
    const Box box = covered(region);
    if (std::ranges::any_of(kept, [&](const Box& other) { return overlap(box, other) > op.overlap_threshold; }))
      continue;
    kept.push_back(box);
    rows.insert(rows.end(), {0, region.left, region.top, region.right, region.bottom});
    scores.push_back(score);
  }
  return {Tensor({std::ssize(kept), 5}, rows), Tensor({std::ssize(kept)}, scores)};
}

Outputs compute(const op::RoiPool& op, Inputs inputs, Shapes shapes) {
  const Shape& x = inputs[0].shape();
  const Index channels = shapes[0][1];
  const Index bins = op.bins[0] * op.bins[1];
  Tensor output = Tensor::uninitialized(shapes[0]);
  float* out = output.writable().data();
  for (Index i = 0; i < shapes[0][0]; ++i) {
    const float* region = inputs[1].data() + i * 5;
    if (!(region[0] >= 0 && region[0] < static_cast<double>(x[0]))) {
      fail(ErrorKind::kInput, "a region names the item {} of a batch of {}", region[0], x[0]);
    }
    for (Index bin = 0; bin < bins; ++bin) {
      const Interval rows = bin_interval(op, region[2], region[4], bin / op.bins[1], op.bins[0], x[2]);
      const Interval columns = bin_interval(op, region[1], region[3], bin % op.bins[1], op.bins[1], x[3]);
      for (Index channel = 0; channel < channels; ++channel) {
        const Index plane =
            static_cast<Index>(region[0]) * x[1] + (op.position_sensitive ? channel * bins + bin : channel);
        out[(i * channels + channel) * bins + bin] =
            pool_bin(inputs[0].data() + plane * x[2] * x[3], x[3], rows, columns, op.position_sensitive);
      }
    }
  }
  return {output};
}

}  // namespace netc::reference
