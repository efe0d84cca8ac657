#include "base/memory.h"
#include "cpu/simd/product.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/dense_product.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {
namespace {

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

template <int kRows, int kVectors, bool kPaired>
HWY_NOINLINE void multiply_tiles(const DenseProduct& product, const Sums& sums, const StripPart& part) {
  Prefetcher ahead = part.prefetcher;
  DenseProduct job = product;
  job.input += part.repeat * job.repeats.input;
  job.weights += part.repeat * job.repeats.weights;
  constexpr int kSumVectors = kPaired ? (kVectors + 1) / 2 : kVectors;
  SumTile<kSumVectors> tile(sums, part.first_row, part.repeat * job.repeats.output);
  const Index* rows = &job.rows[part.first_row];
  for (Index left = part.tiles; left > 0; --left, rows += kRows) {
    part.claimer.advance<kSumVectors * kLanes>();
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
  part.prefetcher = ahead;
}

template <int kVectors, bool kPaired>
void multiply_strip(const DenseProduct& product, const Sums& sums) {
  for_each_part<tile_rows(kVectors), kVectors>(product, std::ssize(product.taps),
                                               [&](auto rows, const StripPart& part) NETC_INLINED {
                                                 multiply_tiles<rows, kVectors, kPaired>(product, sums, part);
                                               });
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
