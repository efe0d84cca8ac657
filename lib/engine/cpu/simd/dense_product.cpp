#include "base/memory.h"
#include "cpu/simd/product.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/dense_product.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {
namespace {

// In each step: enough to have the next weights by the end of a few tiles.
template <int kVectors>
constexpr Index kPrefetches = std::min<Index>(ceil_div(kVectors* kLanes, kAlignmentFloats), 2);

template <bool kPaired>
HWY_INLINE Vec broadcast(const float* from) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (kPaired) {
    double pair = 0;
    __builtin_memcpy(&pair, from, sizeof(pair));
    return hn::BitCast(kTag, hn::Set(hn::Repartition<double, Tag>(), pair));
  }
#endif
  return splat(*from);
}

template <int kVectors>
HWY_INLINE void add_pairs([[maybe_unused]] const Vec (&pairs)[kVectors], [[maybe_unused]] Vec* sums) {
#if HWY_TARGET != HWY_SCALAR
  NETC_UNROLL for (int v = 0; v < kVectors; v += 2) {
    const Vec upper = v + 1 < kVectors ? pairs[v + 1] : hn::Zero(kTag);
    sums[v / 2] =
        hn::Add(sums[v / 2], hn::Add(hn::ConcatEven(kTag, upper, pairs[v]), hn::ConcatOdd(kTag, upper, pairs[v])));
  }
#endif
}

// Spreads the claims over the tiles, since the processor drops a burst of them.
struct WritePrefetcher {
  WritePrefetch left;
  std::size_t per_tile;

  template <Index kFloats>
  HWY_INLINE void advance() {
    if (left.places.empty()) return;
    const std::size_t count = std::min(per_tile, left.places.size());
    for (const float* place : left.places.first(count)) claim<kFloats>(place + left.offset);
    left.places = left.places.subspan(count);
  }
};

template <int kRows, int kVectors, bool kPaired>
HWY_NOINLINE void multiply_tiles(const DenseProduct& product, const Sums& sums, Index repeat, Index first_row,
                                 Index tiles, Prefetcher& prefetcher, WritePrefetcher& claimer) {
  Prefetcher ahead = prefetcher;
  DenseProduct job = product;
  job.input += repeat * job.repeats.input;
  job.weights += repeat * job.repeats.weights;
  constexpr int kSumVectors = kPaired ? (kVectors + 1) / 2 : kVectors;
  SumTile<kSumVectors> tile(sums, first_row, repeat * job.repeats.output);
  for (const Index* rows = &job.rows[first_row]; tiles > 0; --tiles, rows += kRows) {
    claimer.advance<kSumVectors * kLanes>();
    const float* inputs[kRows];
    NETC_UNROLL for (int r = 0; r < kRows; ++r) {
      inputs[r] = job.input + rows[r];
      pin(inputs[r]);
    }
    Vec at[kRows][kVectors];
    if constexpr (kPaired) {
      NETC_UNROLL for (auto& row : at) NETC_UNROLL for (Vec& sum : row) sum = hn::Zero(kTag);
    } else {
      tile.start(at);
    }
    const float* weights = job.weights;
    const Index* tap = job.taps.data();
    do {
      Vec factors[kVectors];
      NETC_UNROLL for (int v = 0; v < kVectors; ++v) factors[v] = load(weights + v * kLanes);
      weights += job.weight_stride;
      NETC_UNROLL for (int i = 0; i < kPrefetches<kVectors>; ++i) ahead.advance();
      NETC_UNROLL for (int r = 0; r < kRows; ++r) {
        const Vec x = broadcast<kPaired>(inputs[r] + *tap);
        NETC_UNROLL for (int v = 0; v < kVectors; ++v) at[r][v] = hn::MulAdd(x, factors[v], at[r][v]);
      }
    } while (++tap != job.taps.data() + job.taps.size());
    if constexpr (kPaired) {
      Vec totals[kRows][kSumVectors];
      tile.start(totals);
      NETC_UNROLL for (int r = 0; r < kRows; ++r) add_pairs(at[r], totals[r]);
      tile.finish(totals);
    } else {
      tile.finish(at);
    }
  }
  prefetcher = ahead;
}

template <int kVectors, bool kPaired>
void multiply_strip(const DenseProduct& product, const Sums& sums) {
  constexpr int kMostRows = tile_rows(kVectors);
  const Index rows = std::ssize(product.rows);
  const Index tiles = ceil_div(rows, kMostRows);
  const Index step = ceil_div(product.lookahead.floats * Index{sizeof(float)},
                              product.repeats.count * tiles * std::ssize(product.taps) * kPrefetches<kVectors>);
  Prefetcher prefetcher(step > 0 ? product.lookahead.from : product.weights, std::min(step, kAlignmentBytes));
  WritePrefetcher claimer{product.claims, static_cast<std::size_t>(ceil_div(std::ssize(product.claims.places),
                                                                            product.repeats.count * tiles))};
  for (Index repeat = 0; repeat < product.repeats.count; ++repeat) {
    in_even_tiles(rows, kMostRows, [&](Index height, Index first_row, Index count) NETC_INLINED {
      with_constant<kMostRows>(height, [&](auto constant) NETC_INLINED {
        multiply_tiles<constant, kVectors, kPaired>(product, sums, repeat, first_row, count, prefetcher, claimer);
      });
    });
  }
}

}  // namespace

void multiply_dense(const DenseProduct& product, const Sums& sums) {
  if constexpr (kPairedVectors > 0) {
    if (product.paired) {
      return with_constant<kPairedVectors>(ceil_div(2 * sums.columns, kLanes), [&](auto vectors) NETC_INLINED {
        multiply_strip<vectors, true>(product, sums);
      });
    }
  }
  with_constant<kStripVectors>(ceil_div(sums.columns, kLanes),
                               [&](auto vectors) NETC_INLINED { multiply_strip<vectors, false>(product, sums); });
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

NETC_EXPORT(multiply_dense);
