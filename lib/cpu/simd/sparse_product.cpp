#include <bit>
#include <utility>

#include "base/memory.h"
#include "cpu/simd/product.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/sparse_product.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {
namespace {

template <int kRows, int kVectors>
HWY_NOINLINE void multiply_rows(const SparseProduct& product, const Sums& sums, Index first_row, Index end_row) {
  const SparseProduct job = product;
  const Index lines_ahead =
      first_row > 0 ? 0 : ceil_div(job.lookahead.floats * Index{sizeof(float)} * kRows, end_row * kAlignmentBytes);
  auto ahead = reinterpret_cast<std::uintptr_t>(job.lookahead.from);
  const auto mask_at = [&](Index row) NETC_INLINED {
    std::uint64_t mask = 0;
    NETC_UNROLL for (int r = 0; r < kRows; ++r) mask |= job.masks[job.mask_rows[row + r]];
    return mask;
  };
  SumTile<kRows, kVectors> tile(sums, first_row);
  std::uint64_t next_mask = mask_at(first_row);
  for (Index row = first_row; row < end_row; row += kRows) {
    // Fetched a tile early, so that a mispredicted loop can start again at once.
    std::uint64_t mask = std::exchange(next_mask, mask_at(std::min(row + kRows, end_row - kRows)));
    const float* inputs[kRows];
    NETC_UNROLL for (int r = 0; r < kRows; ++r) {
      inputs[r] = job.input + job.rows[row + r];
      pin(inputs[r]);
    }
    for (Index line = 0; line < lines_ahead; ++line, ahead += kAlignmentBytes) prefetch(ahead);
    Vec at[kRows][kVectors];
    tile.start(at);
    // A counted loop: its exit is known long before the sums are, so mispredicting it costs little.
    for (int left = std::popcount(mask); left > 0; --left, mask &= mask - 1) {
      const auto depth = static_cast<Index>(hwy::Num0BitsBelowLS1Bit_Nonzero64(mask));
      const float* weights = job.weights + depth * kVectors * kLanes;
      NETC_UNROLL for (int v = 0; v < kVectors; ++v) {
        const Vec weight = load(weights + v * kLanes);
        NETC_UNROLL for (int r = 0; r < kRows; ++r) at[r][v] = hn::MulAdd(splat(inputs[r][depth]), weight, at[r][v]);
      }
    }
    tile.finish(at);
  }
}

// Several rows at once keep that many streams of memory in flight.
constexpr int kStreams = 8;

template <int kCount>
void add_weight_rows(const VectorProduct& product, const Index* depths, Index columns) {
  const float* weights[kCount];
  Vec x[kCount];
  NETC_UNROLL for (int i = 0; i < kCount; ++i) {
    weights[i] = product.weights + depths[i] * product.weight_stride;
    x[i] = splat(product.input[depths[i]]);
  }
  float* partial = product.scratch;
  for_each_vector(columns, [&](Index column, auto lanes) NETC_INLINED {
    Vec sum = load(partial + column);
    NETC_UNROLL for (int i = 0; i < kCount; ++i) sum = hn::MulAdd(x[i], lanes.read(weights[i] + column), sum);
    store(sum, partial + column);
  });
}

}  // namespace

void multiply_sparse(const SparseProduct& product, const Sums& sums) {
  with_constant<kMostSparseVectors>(ceil_div(sums.columns, kLanes), [&](auto vectors) NETC_INLINED {
    constexpr int kRows = sparse_rows(vectors);
    const Index rows = std::ssize(product.rows);
    const Index tiled = rows / kRows * kRows;
    if (tiled > 0) multiply_rows<kRows, vectors>(product, sums, 0, tiled);
    if (tiled < rows) multiply_rows<1, vectors>(product, sums, tiled, rows);
  });
}

void mark_rows(const float* input, Index stride, Index depth, std::span<std::uint64_t> masks) {
  const auto mark = [&](Index first, auto lanes) NETC_INLINED {
    std::uint8_t bits[8] = {};
    hn::StoreMaskBits(kTag, hn::Eq(lanes.read(input + first), hn::Zero(kTag)), bits);
    return (bits[0] | std::uint64_t{bits[1]} << 8U) << first;
  };
  const std::uint64_t all = ~std::uint64_t{0} >> (kMaskBits - depth);
  for (std::uint64_t& mask : masks) {
    std::uint64_t zeros = 0;
    if (depth == kMaskBits) {
      NETC_UNROLL for (Index first = 0; first < kMaskBits; first += kLanes) zeros |= mark(first, AllLanes());
    } else {
      for_each_vector(depth, [&](Index first, auto lanes) NETC_INLINED { zeros |= mark(first, lanes); });
    }
    mask = all & ~zeros;
    input += stride;
  }
}

void multiply_vector(const VectorProduct& product, const Sums& sums) {
  std::copy_n(sums.start, round_up(sums.columns, kLanes), product.scratch);
  Index depths[kStreams];
  int count = 0;
  for (Index depth = 0; depth < std::ssize(product.input); ++depth) {
    depths[count] = depth;
    count += product.input[depth] != 0 ? 1 : 0;
    if (count == kStreams) {
      add_weight_rows<kStreams>(product, depths, sums.columns);
      count = 0;
    }
  }
  for (int i = 0; i < count; ++i) add_weight_rows<1>(product, depths + i, sums.columns);
  for_each_vector(sums.columns, [&](Index column, auto lanes) NETC_INLINED {
    Vec sum = load(product.scratch + column);
    if (sums.residual != nullptr) sum = hn::Add(sum, lanes.read(sums.residual + column));
    lanes.write(Activator(sums.activation, column)(sum), sums.output + column);
  });
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace netc::cpu::simd {

HWY_EXPORT(multiply_sparse);
HWY_EXPORT(mark_rows);
HWY_EXPORT(multiply_vector);

void multiply(const SparseProduct& product, const Sums& sums) { HWY_DYNAMIC_DISPATCH(multiply_sparse)(product, sums); }

void mark_nonzeros(const float* input, Index stride, Index depth, std::span<std::uint64_t> masks) {
  HWY_DYNAMIC_DISPATCH(mark_rows)(input, stride, depth, masks);
}

void multiply(const VectorProduct& product, const Sums& sums) { HWY_DYNAMIC_DISPATCH(multiply_vector)(product, sums); }

}  // namespace netc::cpu::simd
#endif
