#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "graph/detection_operators.h"
#include "reference/boxes.h"

// Choosing among scored boxes. The rules are here alone; a back end may bring its own two inner loops.
namespace netc::reference {

// Boxes by coordinate. Those not yet set are empty, and overlap nothing.
struct BoxBlock {
  static constexpr Index kBoxes = 16;
  std::array<float, kBoxes> left{};
  std::array<float, kBoxes> top{};
  std::array<float, kBoxes> right{};
  std::array<float, kBoxes> bottom{};
};

struct Scans {
  // Lists the positions at which the value is above the floor, and returns their number.
  Index (*find_above)(std::span<const float> values, const float* floors, Index* found);
  // An overlap that is NaN counts as `undefined`.
  float (*largest_overlap)(std::span<const BoxBlock> blocks, const Box& box, float undefined);
};

extern const Scans kPlainScans;

// As evaluate(), on inputs that have passed the shape rule.
std::vector<Tensor> select(const op::DetectionOutput& op, std::span<const Tensor> inputs, const Scans& scans);
std::vector<Tensor> select(const op::YoloOutput& op, std::span<const Tensor> inputs, const Scans& scans);
std::vector<Tensor> select(const op::SelectBoxes& op, std::span<const Tensor> inputs, const Scans& scans);
std::vector<Tensor> select(const op::Proposal& op, std::span<const Tensor> inputs, const Scans& scans);
std::vector<Tensor> select(const op::SuppressBoxes& op, std::span<const Tensor> inputs, const Scans& scans);

// The boxes that have survived so far.
class KeptBoxes {
 public:
  Index size() const { return size_; }
  void add(const Box& box);
  // With none, minus infinity.
  float largest_overlap(const Box& box, const Scans& scans, float undefined = 0) const;

 private:
  std::vector<BoxBlock> blocks_;
  Index size_ = 0;
};

// Gives up indices by falling score, and those of equal scores in rising order. It sorts no more than are taken.
class Ranking {
 public:
  // All come before the first is taken, or after the last. The score is not NaN.
  void add(float score, Index index);
  bool empty() const { return keys_.empty(); }
  Index take_best();

 private:
  std::vector<std::uint64_t> keys_;
  bool is_heap_ = false;
};

}  // namespace netc::reference
