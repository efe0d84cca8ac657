#include "summary.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

namespace netc::app {
namespace {

constexpr Index kFirstValues = 12;
constexpr Index kTopItems = 8;
constexpr Index kTopClasses = 5;
constexpr std::size_t kDetectionFields = 7;

void add_statistics(Summary& summary, std::span<const float> values) {
  float low = std::numeric_limits<float>::infinity();
  float high = -low;
  double sum = 0;
  for (const float value : values) {
    if (std::isfinite(value)) {
      low = std::min(low, value);
      high = std::max(high, value);
      sum += value;
    } else {
      ++summary.not_finite;
    }
  }
  summary.min = low;
  summary.max = high;
  summary.mean = sum / static_cast<double>(std::max<Index>(std::ssize(values) - summary.not_finite, 1));
}

std::vector<ClassScore> best_classes(std::span<const float> scores) {
  std::vector<ClassScore> best;
  for (Index i = 0; i < std::ssize(scores); ++i) {
    best.insert(std::ranges::upper_bound(best, scores[i], std::greater<>(), &ClassScore::score), {i, scores[i]});
    if (std::ssize(best) > kTopClasses) best.pop_back();
  }
  return best;
}

std::vector<Detection> best_detections(std::span<const float> rows) {
  std::vector<Detection> detections;
  for (; rows.size() >= kDetectionFields; rows = rows.subspan(kDetectionFields)) {
    // A label of -1 is Caffe's mark for an image without detections.
    if (rows[1] >= 0) detections.push_back({rows[0], rows[1], rows[2], {rows[3], rows[4], rows[5], rows[6]}});
  }
  std::ranges::stable_sort(detections, std::greater<>(), &Detection::score);
  return detections;
}

}  // namespace

Summary summarize(const OutputInfo& output, const Tensor& tensor) {
  const Shape& shape = tensor.shape();
  const std::span<const float> values = tensor.values();
  Summary summary{.name = output.name, .shape = shape, .kind = output.kind};
  add_statistics(summary, values);
  summary.first_values.assign(values.begin(), values.begin() + std::min(tensor.size(), kFirstValues));
  if (output.kind == OutputKind::kDetections) {
    summary.detections = best_detections(values);
  } else if (shape.size() >= 2 && shape[1] > 1 && shape[0] * shape[1] == tensor.size() && summary.not_finite == 0) {
    for (Index item = 0; item < std::min(shape[0], kTopItems); ++item) {
      summary.top.push_back(best_classes(values.subspan(item * shape[1], shape[1])));
    }
  }
  return summary;
}

}  // namespace netc::app
