#include "cpu/simd/search.h"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/search.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

Index find_above(std::span<const float> values, const float* floors, Index* found) {
  Index count = 0;
  for_each_vector(std::ssize(values), [&](Index first, auto lanes) NETC_INLINED {
    std::uint8_t bits[8] = {};
    hn::StoreMaskBits(kTag, hn::Gt(lanes.read(values.data() + first), lanes.read(floors + first)), bits);
    for (unsigned mask = bits[0] | unsigned{bits[1]} << 8U; mask != 0; mask &= mask - 1)
      found[count++] = first + std::countr_zero(mask);
  });
  return count;
}

// With the operations of reference::overlap in their order, and so its bits.
float largest_overlap(std::span<const reference::BoxBlock> blocks, const reference::Box& box, float undefined) {
  const Vec zero = hn::Zero(kTag);
  const auto shared = [](float begin, float end, Vec begins, Vec ends) NETC_INLINED {
    return hn::Sub(hn::IfThenElse(hn::Lt(ends, splat(end)), ends, splat(end)),
                   hn::IfThenElse(hn::Gt(begins, splat(begin)), begins, splat(begin)));
  };
  const Vec area = splat(box.width() * box.height());
  Vec largest = zero;
  for (const reference::BoxBlock& block : blocks) {
    for (Index i = 0; i < reference::BoxBlock::kBoxes; i += kLanes) {
      const Vec left = load(&block.left[i]);
      const Vec top = load(&block.top[i]);
      const Vec right = load(&block.right[i]);
      const Vec bottom = load(&block.bottom[i]);
      const Vec width = shared(box.left, box.right, left, right);
      const Vec height = shared(box.top, box.bottom, top, bottom);
      const Vec both = hn::Mul(width, height);
      const Vec either = hn::Sub(hn::Add(area, hn::Mul(hn::Sub(right, left), hn::Sub(bottom, top))), both);
      const Vec ratio = hn::IfThenElseZero(hn::And(hn::Gt(width, zero), hn::Gt(height, zero)), hn::Div(both, either));
      largest = hn::Max(largest, hn::IfThenElse(hn::IsNaN(ratio), splat(undefined), ratio));
    }
  }
  return hn::GetLane(hn::MaxOfLanes(kTag, largest));
}

}  // namespace

reference::Scans box_scans() { return {find_above, largest_overlap}; }

void rank_each_column(Source input, Extent extent, Index k, bool lower_first, Destination values, Destination rows) {
  if (lower_first) input = {input.row(extent.rows - 1), -input.row_stride};
  const auto key_of = [](Vec x) NETC_INLINED { return hn::IfThenElse(hn::IsNaN(x), splat(kInfinity), x); };
  for_each_vector(extent.columns, [&](Index column, auto lanes) NETC_INLINED {
    // Each pass finds the best of what ranks after the last one's.
    Vec last_key = splat(kInfinity);
    Vec last_row = splat(kInfinity);
    for (Index rank = 0; rank < k; ++rank) {
      Vec best_key = splat(-kInfinity);
      Vec best_value = best_key;
      Vec best_row = hn::Zero(kTag);
      Vec row = hn::Zero(kTag);
      for (Index r = 0; r < extent.rows; ++r, row = hn::Add(row, splat(1))) {
        const Vec value = lanes.read(input.row(r) + column);
        const Vec key = key_of(value);
        const auto is_left = hn::Or(hn::Lt(key, last_key), hn::And(hn::Eq(key, last_key), hn::Lt(row, last_row)));
        const auto wins = hn::And(is_left, hn::Ge(key, best_key));
        best_key = hn::IfThenElse(wins, key, best_key);
        best_value = hn::IfThenElse(wins, value, best_value);
        best_row = hn::IfThenElse(wins, row, best_row);
      }
      lanes.write(best_value, values.row(rank) + column);
      lanes.write(lower_first ? hn::Sub(splat(static_cast<float>(extent.rows - 1)), best_row) : best_row,
                  rows.row(rank) + column);
      last_key = best_key;
      last_row = best_row;
    }
  });
}

void locate_maxima(const WindowRun& run, const TapPositions& positions, Index mask_offset) {
  for (Index pixel = 0; pixel < run.pixels; ++pixel) {
    const float* input = run.input + pixel * run.input_step;
    float* output = run.output + pixel * run.output_step;
    const Index first = positions.first + pixel * positions.step;
    for_each_vector(run.channels, [&](Index channel, auto lanes) NETC_INLINED {
      Vec largest = splat(std::numeric_limits<float>::lowest());
      Vec position = splat(-1);
      for (Index y = 0; y < run.tap_rows; ++y) {
        for (Index x = 0; x < run.tap_columns; ++x) {
          const Vec value = lanes.read(input + y * run.tap_row_stride + x * run.tap_column_stride + channel);
          const auto wins = hn::Gt(value, largest);
          largest = hn::IfThenElse(wins, value, largest);
          position = hn::IfThenElse(wins, splat(static_cast<float>(first + y * positions.row_stride + x)), position);
        }
      }
      lanes.write(largest, output + channel);
      lanes.write(position, output + mask_offset + channel);
    });
  }
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

NETC_EXPORT(box_scans);
NETC_EXPORT(rank_each_column);
NETC_EXPORT(locate_maxima);
