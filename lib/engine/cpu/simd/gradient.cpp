#include "cpu/simd/gradient.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/gradient.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {
namespace {

// kVectors vectors of one pixel's channels.
template <bool kMasked, int kVectors, class Lanes>
HWY_INLINE void gather_pixel(const CoveredRow& row, Index pixel, Index channel, Lanes lanes) {
  const Vec position = splat(static_cast<float>(row.first_position + pixel));
  const Range columns = row.columns[pixel];
  Vec sums[kVectors];
  NETC_UNROLL for (Vec& sum : sums) sum = hn::Zero(kTag);
  for (Index y = 0; y < std::ssize(row.row_shares); ++y) {
    for (Index x = columns.begin; x < columns.end; ++x) {
      const auto at = [&](const Patch<const float>& windows, int v) NETC_INLINED {
        return lanes.read(windows.data + y * windows.row_stride + x * windows.pixel_stride + channel + v * kLanes);
      };
      NETC_UNROLL for (int v = 0; v < kVectors; ++v) {
        if constexpr (kMasked) {
          sums[v] = hn::Add(sums[v], hn::IfThenElseZero(hn::Eq(at(row.mask, v), position), at(row.gradient, v)));
        } else {
          sums[v] = hn::MulAdd(at(row.gradient, v), splat(row.row_shares[y] * row.column_shares[x]), sums[v]);
        }
      }
    }
  }
  NETC_UNROLL for (int v = 0; v < kVectors; ++v) lanes.write(sums[v], row.output.row(pixel) + channel + v * kLanes);
}

template <bool kMasked>
HWY_NOINLINE void gather_row(const CoveredRow& covered) {
  constexpr int kVectors = 4;
  const CoveredRow row = covered;
  const Index whole = row.channels / (kVectors * kLanes) * (kVectors * kLanes);
  for (Index pixel = 0; pixel < std::ssize(row.columns); ++pixel) {
    for (Index c = 0; c < whole; c += kVectors * kLanes) gather_pixel<kMasked, kVectors>(row, pixel, c, AllLanes());
    for_each_vector(row.channels - whole,
                    [&](Index c, auto lanes) NETC_INLINED { gather_pixel<kMasked, 1>(row, pixel, whole + c, lanes); });
  }
}

}  // namespace

void gather_windows(const CoveredRow& row) {
  row.mask.data != nullptr ? gather_row<true>(row) : gather_row<false>(row);
}

void add_products(Source first, Source second, float* sums, Extent extent) {
  for_each_vector(extent.columns, [&](Index c, auto lanes) NETC_INLINED {
    const auto add_row = [&](Index r, Vec sum) NETC_INLINED {
      return hn::MulAdd(lanes.read(first.row(r) + c), lanes.read(second.row(r) + c), sum);
    };
    Vec even = hn::Zero(kTag);
    Vec odd = hn::Zero(kTag);
    Index r = 0;
    for (; r + 1 < extent.rows; r += 2) {
      even = add_row(r, even);
      odd = add_row(r + 1, odd);
    }
    if (r < extent.rows) even = add_row(r, even);
    store(hn::Add(load(sums + c), hn::Add(even, odd)), sums + c);
  });
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

NETC_EXPORT(gather_windows);
NETC_EXPORT(add_products);
