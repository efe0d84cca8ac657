#include "api/summary.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

namespace netc {
namespace {

constexpr Index kTopItems = 8;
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

std::vector<ClassScore> best_classes(const OutputInfo& output, std::span<const float> scores,
                                     const SummaryOptions& options) {
  std::vector<Index> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  const auto last = order.begin() + std::min(options.top, std::ssize(order));
  std::partial_sort(order.begin(), last, order.end(),
                    [&](Index a, Index b) { return scores[a] > scores[b] || (scores[a] == scores[b] && a < b); });
  std::vector<ClassScore> best;
  for (const Index i : std::span(order.begin(), last))
    best.push_back({i, scores[i], class_name(output, options.labels, i)});
  return best;
}

// Rounded to a tenth of a pixel, and cut to the picture.
std::array<float, 4> in_pixels(const std::array<float, 4>& box, const Placement& seen) {
  const auto pixel = [](double position, Index length) {
    return static_cast<float>(std::round(10 * std::clamp(position, 0.0, static_cast<double>(length))) / 10);
  };
  const auto x = [&](float share) { return pixel(seen.left + share * seen.width, seen.picture.width); };
  const auto y = [&](float share) { return pixel(seen.top + share * seen.height, seen.picture.height); };
  return {x(box[0]), y(box[1]), x(box[2]), y(box[3])};
}

void add_detections(Summary& summary, const OutputInfo& output, std::span<const float> rows,
                    const SummaryOptions& options, const std::optional<Placement>& placement) {
  const float threshold =
      options.threshold.value_or(placement ? kPictureThreshold : std::numeric_limits<float>::lowest());
  for (; rows.size() >= kDetectionFields; rows = rows.subspan(kDetectionFields)) {
    const auto label = static_cast<Index>(rows[1]);
    const float score = rows[2];
    if (label < 0 || std::isnan(score)) continue;  // A label of -1 is Caffe's mark for an image without detections.
    if (score < threshold) {
      summary.best_dropped = std::max(summary.best_dropped.value_or(score), score);
      continue;
    }
    const std::array<float, 4> box{rows[3], rows[4], rows[5], rows[6]};
    summary.detections.push_back({static_cast<Index>(rows[0]), label, score,
                                  placement ? in_pixels(box, *placement) : box,
                                  class_name(output, options.labels, label)});
  }
  std::ranges::stable_sort(summary.detections, std::greater<>(), &Detection::score);
}

}  // namespace

Summary summarize(const OutputInfo& output, const Tensor& tensor, const SummaryOptions& options,
                  const std::optional<Placement>& placement) {
  const Shape& shape = tensor.shape();
  const std::span<const float> values = tensor.values();
  Summary summary{.name = output.name, .shape = shape, .kind = output.kind};
  add_statistics(summary, values);
  summary.first_values.assign(values.begin(), values.begin() + std::min(tensor.size(), options.values));
  if (output.kind == OutputKind::kDetections) {
    add_detections(summary, output, values, options, placement);
  } else if (output.kind != OutputKind::kClassMap && has_score_rows(shape) && summary.not_finite == 0) {
    OutputInfo sized = output;
    sized.classes = shape[1];
    summary.classifies = output.kind == OutputKind::kProbabilities || labels_fit(sized, options.labels);
    for (Index item = 0; item < std::min(shape[0], kTopItems); ++item) {
      summary.top.push_back(best_classes(sized, values.subspan(item * shape[1], shape[1]), options));
    }
  }
  return summary;
}

bool has_score_rows(const Shape& shape) {
  return shape.size() >= 2 && shape[0] > 0 && shape[1] > 1 && shape[0] * shape[1] == element_count(shape);
}

bool labels_fit(const OutputInfo& output, const std::vector<std::string>& labels) {
  const Index unnamed = output.classes - std::ssize(labels);
  return !labels.empty() && (unnamed == 0 || (unnamed == 1 && output.background_first));
}

std::string class_name(const OutputInfo& output, const std::vector<std::string>& labels, Index index) {
  const Index line = index - (output.classes - std::ssize(labels));
  return labels_fit(output, labels) && line >= 0 && line < std::ssize(labels) ? labels[line] : "";
}

std::string name_or_number(const std::string& name, Index index) { return name.empty() ? std::to_string(index) : name; }

}  // namespace netc
