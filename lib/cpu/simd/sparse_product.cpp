#include <bit>
#include <utility>

#include "cpu/simd/product.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/sparse_product.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {
namespace {

template <int kVectors>
HWY_NOINLINE void multiply_rows(const SparseProduct& product, const Sums& sums) {
  constexpr Index kLineBytes = 64;
  const Index rows = std::ssize(product.rows);
  const Index lines_ahead = ceil_div(product.lookahead.floats * Index{sizeof(float)}, rows * kLineBytes);
  auto ahead = reinterpret_cast<std::uintptr_t>(product.lookahead.from);
  const SparseProduct job = product;
  SumTile<1, kVectors> tile(sums, 0);
  std::uint64_t next_mask = job.masks[job.mask_rows[0]];
  const float* next_input = job.input + job.rows[0];
  for (Index row = 0; row < rows; ++row) {
    // Fetched a row early, so that a mispredicted loop can start again at once.
    const Index next = std::min(row + 1, rows - 1);
    std::uint64_t mask = std::exchange(next_mask, job.masks[job.mask_rows[next]]);
    const float* input = std::exchange(next_input, job.input + job.rows[next]);
    pin(input);
    for (Index line = 0; line < lines_ahead; ++line, ahead += kLineBytes) prefetch(ahead);
    Vec at[1][kVectors];
    tile.start(at);
    // A counted loop: its exit is known long before the sums are, so mispredicting it costs little.
    for (int left = std::popcount(mask); left > 0; --left, mask &= mask - 1) {
      const auto depth = static_cast<Index>(hwy::Num0BitsBelowLS1Bit_Nonzero64(mask));
      const Vec x = splat(input[depth]);
      const float* weights = job.weights + depth * kVectors * kLanes;
      tile.for_each(at[0],
                    [&](Vec& sum, Index column) NETC_INLINED { sum = hn::MulAdd(x, load(weights + column), sum); });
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
  with_constant<kMostSparseVectors>(ceil_div(sums.columns, kLanes),
                                    [&](auto vectors) NETC_INLINED { multiply_rows<vectors>(product, sums); });
}

Index mark_rows(const float* input, Index stride, Index depth, std::span<std::uint64_t> masks) {
  Index nonzeros = 0;
  for (std::uint64_t& result : masks) {
    std::uint64_t mask = 0;
    for_each_vector(depth, [&](Index first, auto lanes) NETC_INLINED {
      std::uint8_t bits[8] = {};
      hn::StoreMaskBits(kTag, hn::Not(hn::Eq(lanes.read(input + first), hn::Zero(kTag))), bits);
      mask |= (bits[0] | std::uint64_t{bits[1]} << 8U) << first;
    });
    result = mask;
    nonzeros += std::popcount(mask);
    input += stride;
  }
  return nonzeros;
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

Index mark_nonzeros(const float* input, Index stride, Index depth, std::span<std::uint64_t> masks) {
  return HWY_DYNAMIC_DISPATCH(mark_rows)(input, stride, depth, masks);
}

void multiply(const VectorProduct& product, const Sums& sums) { HWY_DYNAMIC_DISPATCH(multiply_vector)(product, sums); }

}  // namespace netc::cpu::simd
#endif
