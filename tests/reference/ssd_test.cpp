#include <algorithm>
#include <numeric>

#include "reference/check.h"

namespace netc::test {
namespace {

Tensor priors(std::vector<float> corners) {
  const Index count = std::ssize(corners);
  for (Index i = 0; i < count; i += 4) corners.insert(corners.end(), {0.1F, 0.1F, 0.2F, 0.2F});
  return {{1, 2, count}, corners};
}

Tensor rows(const std::vector<float>& values) { return {{1, 1, std::ssize(values) / 7, 7}, values}; }

// The first two overlap by 0.6, and the third lies apart.
const std::vector<float> kThreeBoxes = {0, 0, 1, 1, 0, 0, 1, 0.6F, 2, 2, 3, 3};

TEST_CASE("prior boxes go cell by cell, and their variances follow") {
  op::PriorBox op = {.widths = {30}, .heights = {4}, .variances = {0.1F, 0.1F, 0.2F, 0.2F}};
  const std::vector<Tensor> inputs = {Tensor::shape_only({5, 8, 1, 2}), Tensor::shape_only({5, 3, 10, 40})};
  check_gives(op, inputs, {priors({-0.125F, 0.3F, 0.625F, 0.7F, 0.375F, 0.3F, 1.125F, 0.7F})});
  op.clip = true;
  op.image_size = {20, 50};
  op.steps = {8, 10};
  check_gives(op, inputs, {priors({0, 0.1F, 0.4F, 0.3F, 0, 0.1F, 0.6F, 0.3F})});
}

TEST_CASE("each box coding decodes by its own rule") {
  op::DetectionOutput op = {.classes = 1, .background = -1};
  const std::vector<Tensor> inputs = {Tensor({1, 4}, {1, -1, 0, 5}), Tensor({1, 1}, {1}), priors({0, 0, 2, 4})};
  check_gives(op, inputs, {rows({0, 0, 1, 0.1F, -0.1F, 2, 5})});
  op.coding = op::BoxCoding::kCornerSize;
  check_gives(op, inputs, {rows({0, 0, 1, 0.2F, -0.4F, 2, 8})});
  op.coding = op::BoxCoding::kCenterSize;
  check_gives(op, inputs, {rows({0, 0, 1, 0.2F, 1.6F - 5.4365637F, 2.2F, 1.6F + 5.4365637F})});
  op.coding = op::BoxCoding::kCorner;
  op.variance_in_target = true;
  check_gives(op, inputs, {rows({0, 0, 1, 1, -1, 2, 9})});
}

TEST_CASE("detections are suppressed within a class, cut by score, and listed by label") {
  op::DetectionOutput op = {.classes = 3, .score_threshold = 0.1F, .overlap_threshold = 0.5F};
  const std::vector<Tensor> inputs = {
      Tensor::filled({1, 12}, 0), Tensor({1, 9}, {1, 0.6F, 0.1F, 1, 0.5F, 0.9F, 1, 0.2F, NAN}), priors(kThreeBoxes)};
  check_gives(op, inputs, {rows({0, 1, 0.6F, 0, 0, 1, 1, 0, 1, 0.2F, 2, 2, 3, 3, 0, 2, 0.9F, 0, 0, 1, 0.6F})});
  SECTION("top_k counts before suppression") { op.top_k = 2; }
  SECTION("keep_top_k counts after it") { op.keep_top_k = 2; }
  check_gives(op, inputs, {rows({0, 1, 0.6F, 0, 0, 1, 1, 0, 2, 0.9F, 0, 0, 1, 0.6F})});
}

TEST_CASE("eta lowers the overlap threshold after each kept box") {
  op::DetectionOutput op = {.classes = 1, .background = -1, .overlap_threshold = 0.7F};
  const std::vector<Tensor> inputs = {Tensor::filled({1, 12}, 0), Tensor::filled({1, 3}, 1), priors(kThreeBoxes)};
  CHECK(reference::evaluate(op, inputs)[0].shape()[2] == 3);
  op.eta = 0.8F;
  check_gives(op, inputs, {rows({0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 2, 2, 3, 3})});
}

TEST_CASE("an image without detections has a row only if the whole batch has none") {
  const op::DetectionOutput op = {.classes = 2, .share_location = false, .score_threshold = 0.5F};
  const auto inputs = [](float score) {
    return std::vector{ramp({2, 8}), Tensor({2, 2}, {1, 0, 1, score}), priors({0, 0, 0, 0})};
  };
  check_gives(op, inputs(0.75F), {rows({1, 1, 0.75F, 1.2F, 1.3F, 2.8F, 3})});
  check_gives(op, inputs(0.5F), {rows({0, -1, -1, -1, -1, -1, -1, 1, -1, -1, -1, -1, -1, -1})});
}

TEST_CASE("top_k keeps what a stable sort would, among many equal scores") {
  constexpr Index kPriors = 200;
  Tensor scores = random_tensor({1, kPriors}, 1, 1, 20);
  for (float& score : scores.writable()) score = std::floor(score);
  std::vector<float> order = values_of(ramp({kPriors}));
  const auto score_of = [&](float prior) { return scores.data()[static_cast<Index>(prior)]; };
  std::ranges::stable_sort(order, std::greater<>(), score_of);

  std::vector<float> corners;
  for (const float prior : values_of(ramp({kPriors}))) corners.insert(corners.end(), 4, prior);
  const op::DetectionOutput op = {.classes = 1, .background = -1, .top_k = GENERATE(1, 7, 30)};
  std::vector<float> expected;
  for (const float prior : std::span(order).first(op.top_k)) {
    expected.insert(expected.end(), {0, 0, score_of(prior), prior, prior, prior, prior});
  }
  check_gives(op, {Tensor::filled({1, 4 * kPriors}, 0), scores, priors(corners)}, {rows(expected)});
}

TEST_CASE("keep_top_k is filled from low scores when all the high ones are suppressed") {
  constexpr Index kPriors = 1000;
  constexpr Index kApart = 20;  // The worst priors. All the others are one box.
  std::vector<float> corners;
  for (const float prior : values_of(ramp({kPriors}))) {
    const float left = std::min<float>(prior, kApart);
    corners.insert(corners.end(), {left, 0, left + 1, 1});
  }
  const op::DetectionOutput op = {.classes = 1, .background = -1, .keep_top_k = 3};
  check_gives(op, {Tensor::filled({1, 4 * kPriors}, 0), ramp({1, kPriors}), priors(corners)},
              {rows({0, 0, 999, 20, 0, 21, 1, 0, 0, 19, 19, 0, 20, 1, 0, 0, 18, 18, 0, 19, 1})});
}

}  // namespace
}  // namespace netc::test
