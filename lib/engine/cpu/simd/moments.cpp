#include "cpu/simd/moments.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/moments.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {
namespace {

constexpr float kBelowAll = -std::numeric_limits<float>::infinity();

// The sums of some values' distances from a guess at their mean, and of the squares of those.
struct Distances {
  Vec sum;
  Vec squares;

  HWY_INLINE void add(Vec distance) {
    sum = hn::Add(sum, distance);
    squares = hn::MulAdd(distance, distance, squares);
  }
};

// Calls distance(i) for each of `count` vectors.
template <class Distance>
HWY_INLINE Distances sum_distances(Index count, const Distance& distance) {
  const Vec zero = hn::Zero(kTag);
  Distances total{zero, zero};
  for (Index i = 0; i < count;) {
    Distances even{zero, zero};
    Distances odd{zero, zero};
    const Index end = std::min(i + kTermsInSubtotal, count);
    for (; i + 1 < end; i += 2) {
      even.add(distance(i));
      odd.add(distance(i + 1));
    }
    if (i < end) even.add(distance(i++));
    total = {hn::Add(total.sum, hn::Add(even.sum, odd.sum)),
             hn::Add(total.squares, hn::Add(even.squares, odd.squares))};
  }
  return total;
}

}  // namespace

void standardize_each_row(Source input, float epsilon, Destination output, Extent extent) {
  const float share = 1 / static_cast<float>(extent.columns);
  const Index whole = extent.columns / kLanes;
  const FirstLanes rest(extent.columns % kLanes);
  for (Index r = 0; r < extent.rows; ++r) {
    const float* from = input.row(r);
    const auto distances_from = [&](float centre) NETC_INLINED {
      Distances sums =
          sum_distances(whole, [&](Index i) NETC_INLINED { return hn::Sub(load(from + i * kLanes), splat(centre)); });
      if (whole * kLanes < extent.columns)
        sums.add(rest.keep(hn::Sub(rest.read(from + whole * kLanes), splat(centre))));
      return sums;
    };
    const float guess = sum_of_lanes(distances_from(0).sum) * share;
    const Distances sums = distances_from(guess);
    const float left = sum_of_lanes(sums.sum) * share;
    const Vec mean = splat(guess + left);
    const float variance = std::max(sum_of_lanes(sums.squares) * share - left * left, 0.0F);
    const Vec scale = hn::Div(splat(1), hn::Sqrt(splat(variance + epsilon)));
    for_each_vector(extent.columns, [&, to = output.row(r)](Index c, auto lanes) NETC_INLINED {
      lanes.write(hn::Mul(hn::Sub(lanes.read(from + c), mean), scale), to + c);
    });
  }
}

void column_moments(Source input, Extent extent, float* means, float* squares) {
  const Vec share = splat(1 / static_cast<float>(extent.rows));
  for_each_vector(extent.columns, [&](Index c, auto lanes) NETC_INLINED {
    const auto distances_from = [&](Vec centre) NETC_INLINED {
      return sum_distances(extent.rows,
                           [&](Index r) NETC_INLINED { return hn::Sub(lanes.read(input.row(r) + c), centre); });
    };
    const Vec guess = hn::Mul(distances_from(hn::Zero(kTag)).sum, share);
    const Distances sums = distances_from(guess);
    const Vec left = hn::Mul(sums.sum, share);
    lanes.write(hn::Add(guess, left), means + c);
    lanes.write(at_least(hn::NegMulAdd(left, sums.sum, sums.squares), hn::Zero(kTag)), squares + c);
  });
}

void largest_in_each_row(Source input, Destination output, Extent extent) {
  for (Index r = 0; r < extent.rows; ++r) {
    const float* from = input.row(r);
    Vec largest = splat(kBelowAll);
    Index c = 0;
    for (; c + kLanes <= extent.columns; c += kLanes) largest = at_least(largest, load(from + c));
    // Highway's emulated vectors give the lowest float where all their lanes are below it.
    const bool is_below_all = hn::AllTrue(kTag, hn::Eq(largest, splat(kBelowAll)));
    float result = is_below_all ? kBelowAll : hn::GetLane(hn::MaxOfLanes(kTag, largest));
    for (; c < extent.columns; ++c) result = std::max(result, from[c]);
    *output.row(r) = result;
  }
}

void largest_in_each_column(Source input, float* output, Extent extent) {
  for_each_vector(extent.columns, [&](Index c, auto lanes) NETC_INLINED {
    Vec largest = splat(kBelowAll);
    for (Index r = 0; r < extent.rows; ++r) largest = at_least(largest, lanes.read(input.row(r) + c));
    lanes.write(largest, output + c);
  });
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

NETC_EXPORT(standardize_each_row);
NETC_EXPORT(column_moments);
NETC_EXPORT(largest_in_each_row);
NETC_EXPORT(largest_in_each_column);
