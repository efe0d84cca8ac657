#include "cpu/simd/product.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/dense_product.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {
namespace {

// Spreads the lookahead evenly over the product's steps.
struct Prefetcher {
  std::uintptr_t address;
  Index step;
};

template <int kRows, int kVectors>
HWY_NOINLINE void multiply_tiles(const DenseProduct& product, const Sums& sums, Index first_row, Index tiles,
                                 Prefetcher& prefetcher) {
  std::uintptr_t ahead = prefetcher.address;
  for (Index row = first_row; row < first_row + tiles * kRows; row += kRows) {
    const float* inputs[kRows];
    NETC_UNROLL for (int r = 0; r < kRows; ++r) inputs[r] = product.input + product.rows[row + r];
    SumTile<kRows, kVectors> tile;
    tile.start(sums, row);
    const float* weights = product.weights;
    for (const Index tap : product.taps) {
      Vec factors[kVectors];
      NETC_UNROLL for (int v = 0; v < kVectors; ++v) factors[v] = load(weights + v * kLanes);
      weights += product.weight_stride;
      prefetch(ahead);
      ahead += prefetcher.step;
      NETC_UNROLL for (int r = 0; r < kRows; ++r) {
        const Vec x = splat(inputs[r][tap]);
        NETC_UNROLL for (int v = 0; v < kVectors; ++v) tile.at[r][v] = hn::MulAdd(x, factors[v], tile.at[r][v]);
      }
    }
    tile.finish(sums, row);
  }
  prefetcher.address = ahead;
}

// Tiles of nearly equal height, since a short one cannot hide the latency of its sums.
template <int kVectors>
void multiply_strip(const DenseProduct& product, const Sums& sums) {
  constexpr int kMostRows = tile_rows(kVectors);
  const Index rows = std::ssize(product.rows);
  const Index tiles = ceil_div(rows, kMostRows);
  const Index height = ceil_div(rows, tiles);
  const Index short_tiles = tiles * height - rows;
  constexpr Index kLineBytes = 64;
  const Index step = ceil_div(product.lookahead.floats * Index{sizeof(float)}, tiles * std::ssize(product.taps));
  Prefetcher prefetcher{reinterpret_cast<std::uintptr_t>(step > 0 ? product.lookahead.from : product.weights),
                        std::min(step, kLineBytes)};
  const auto run = [&](Index tile_height, Index first_row, Index count) HWY_ATTR {
    if (count == 0) return;
    with_constant<kMostRows>(tile_height, [&](auto constant) HWY_ATTR {
      multiply_tiles<constant, kVectors>(product, sums, first_row, count, prefetcher);
    });
  };
  run(height, 0, tiles - short_tiles);
  run(height - 1, (tiles - short_tiles) * height, short_tiles);
}

}  // namespace

void multiply_dense(const DenseProduct& product, const Sums& sums) {
  with_constant<kStripVectors>(ceil_div(sums.columns, kLanes),
                               [&](auto vectors) HWY_ATTR { multiply_strip<vectors>(product, sums); });
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace netc::cpu::simd {

HWY_EXPORT(multiply_dense);

void multiply(const DenseProduct& product, const Sums& sums) { HWY_DYNAMIC_DISPATCH(multiply_dense)(product, sums); }

}  // namespace netc::cpu::simd
#endif
