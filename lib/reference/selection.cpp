#include "reference/selection.h"

#include <bit>
#include <cmath>
#include <limits>
#include <utility>

namespace netc::reference {
namespace {

Index find_above(std::span<const float> values, const float* floors, Index* found) {
  Index count = 0;
  for (Index i = 0; i < std::ssize(values); ++i) {
    if (values[i] > floors[i]) found[count++] = i;
  }
  return count;
}

float largest_overlap(std::span<const BoxBlock> blocks, const Box& box, float undefined) {
  float largest = 0;
  for (const BoxBlock& block : blocks) {
    for (Index i = 0; i < BoxBlock::kBoxes; ++i) {
      const float ratio = overlap(box, {block.left[i], block.top[i], block.right[i], block.bottom[i]});
      largest = std::max(largest, std::isnan(ratio) ? undefined : ratio);
    }
  }
  return largest;
}

}  // namespace

const Scans kPlainScans = {find_above, largest_overlap};

void KeptBoxes::add(const Box& box) {
  const Index i = size_++ % BoxBlock::kBoxes;
  BoxBlock& block = i == 0 ? blocks_.emplace_back() : blocks_.back();
  block.left[i] = box.left;
  block.top[i] = box.top;
  block.right[i] = box.right;
  block.bottom[i] = box.bottom;
}

float KeptBoxes::largest_overlap(const Box& box, const Scans& scans, float undefined) const {
  return blocks_.empty() ? -std::numeric_limits<float>::infinity() : scans.largest_overlap(blocks_, box, undefined);
}

void Ranking::add(float score, Index index) {
  constexpr std::uint32_t kSign = 1U << 31U;
  const auto bits = std::bit_cast<std::uint32_t>(score == 0 ? 0 : score);
  const std::uint32_t in_order = (bits & kSign) != 0 ? ~bits : bits | kSign;
  keys_.push_back(std::uint64_t{in_order} << 32U | ~static_cast<std::uint32_t>(index));
  is_heap_ = false;
}

Index Ranking::take_best() {
  if (!std::exchange(is_heap_, true)) std::ranges::make_heap(keys_);
  std::ranges::pop_heap(keys_);
  const std::uint32_t index = ~static_cast<std::uint32_t>(keys_.back());
  keys_.pop_back();
  return index;
}

}  // namespace netc::reference
