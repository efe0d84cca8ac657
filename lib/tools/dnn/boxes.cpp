#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <span>

#include "base/error.h"
#include "dnn/arrays.h"

namespace netc::dnn_core {
namespace {

// OpenCV rounds the distance, and takes two empty boxes for the same.
float overlap_of(const Box& a, const Box& b) {
  const double areas = a.width * a.height + b.width * b.height;
  if (areas <= std::numeric_limits<double>::epsilon()) return 1;
  const double across = std::min(a.left + a.width, b.left + b.width) - std::max(a.left, b.left);
  const double down = std::min(a.top + a.height, b.top + b.height) - std::max(a.top, b.top);
  const double shared = std::max(across, 0.0) * std::max(down, 0.0);
  return 1 - static_cast<float>(1 - shared / (areas - shared));
}

Box in_pixels(const float* shares, const Search& search) {
  const auto scaled = [](float share, int size) { return std::trunc(share * static_cast<float>(size)); };
  return {scaled(shares[0], search.width), scaled(shares[1], search.height), scaled(shares[2], search.width),
          scaled(shares[3], search.height)};
}

Box cut_to_image(const Box& box, const Search& search) {
  const double left = std::fmax(0, std::fmin(box.left, search.width - 1));
  const double top = std::fmax(0, std::fmin(box.top, search.height - 1));
  return {left, top, std::fmax(1, std::fmin(box.width, search.width - left)),
          std::fmax(1, std::fmin(box.height, search.height - top))};
}

void add_region_box(std::span<const float> row, const Search& search, std::vector<Found>& found) {
  if (row[4] < search.least_score) return;  // No score is above its objectness.
  const std::span<const float> scores = row.subspan(5);
  const auto best = std::ranges::max_element(scores);
  if (!(*best >= search.least_score)) return;
  Box box = in_pixels(row.data(), search);
  box.left -= std::trunc(box.width / 2);
  box.top -= std::trunc(box.height / 2);
  found.push_back({static_cast<int>(best - scores.begin()), *best, cut_to_image(box, search)});
}

void add_ssd_box(std::span<const float> row, const Search& search, std::vector<Found>& found) {
  if (!(row[2] >= search.least_score)) return;
  const auto between = [](const Box& ends) {
    return Box{ends.left, ends.top, ends.width - ends.left + 1, ends.height - ends.top + 1};
  };
  Box box = between({std::trunc(row[3]), std::trunc(row[4]), std::trunc(row[5]), std::trunc(row[6])});
  if (box.width <= 2 || box.height <= 2) box = between(in_pixels(&row[3], search));  // As OpenCV tells shares.
  found.push_back({static_cast<int>(row[1]), row[2], cut_to_image(box, search)});
}

std::vector<Found> without_overlaps(const std::vector<Found>& found, const Search& search) {
  std::map<int, std::vector<Found>> groups;
  for (const Found& each : found) groups[search.across_classes ? 0 : each.label].push_back(each);
  std::vector<Found> kept;
  for (const auto& [label, group] : groups) {
    std::vector<Box> boxes(group.size());
    std::vector<float> scores(group.size());
    std::ranges::transform(group, boxes.begin(), &Found::box);
    std::ranges::transform(group, scores.begin(), &Found::score);
    for (const int i : suppress(boxes, scores, {search.least_score, search.most_overlap, 1, 0}))
      kept.push_back(group[i]);
  }
  return kept;
}

}  // namespace

std::vector<int> suppress(const std::vector<Box>& boxes, const std::vector<float>& scores, Suppression rule) {
  if (boxes.size() != scores.size())
    fail(ErrorKind::kInput, "there are {} boxes, but {} scores", boxes.size(), scores.size());
  std::vector<int> order;
  for (int i = 0; i < std::ssize(scores); ++i) {
    if (scores[i] > rule.least_score) order.push_back(i);
  }
  std::ranges::stable_sort(order, std::greater(), [&](int i) { return scores[i]; });
  if (rule.top_k > 0 && rule.top_k < std::ssize(order)) order.resize(rule.top_k);
  std::vector<int> kept;
  for (const int next : order) {
    const auto is_clear = [&](int better) { return overlap_of(boxes[next], boxes[better]) <= rule.most_overlap; };
    if (!std::ranges::all_of(kept, is_clear)) continue;
    kept.push_back(next);
    if (rule.eta < 1 && rule.most_overlap > 0.5F) rule.most_overlap *= rule.eta;
  }
  return kept;
}

std::vector<Found> find_boxes(const std::vector<Array>& outputs, const Search& search) {
  const bool is_region = search.last_layer == "Region";
  if (!is_region && search.last_layer != "DetectionOutput") {
    fail(ErrorKind::kUsage, "a detector ends in a Region or a DetectionOutput, but this net's last layer is {}",
         search.last_layer);
  }
  std::vector<Found> found;
  for (const Array& output : outputs) {
    const Index width = output.shape.empty() ? 0 : output.shape.back();
    if (is_region ? width <= 5 : width != 7)
      fail(ErrorKind::kUsage, "rows of {} values are no boxes; name the detector's outputs with setOutputNames", width);
    const std::span<const float> values(output.values.get(), element_count(output.shape));
    for (Index start = 0; start < std::ssize(values); start += width)
      (is_region ? add_region_box : add_ssd_box)(values.subspan(start, width), search, found);
  }
  return is_region && search.most_overlap != 0 ? without_overlaps(found, search) : found;
}

}  // namespace netc::dnn_core
