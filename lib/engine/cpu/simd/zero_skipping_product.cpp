#include <bit>
#include <utility>

#include "base/memory.h"
#include "cpu/simd/product.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/zero_skipping_product.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {
namespace {

// Multiplies the depth of the mask's lowest bit into rows kFirst to kLast, and clears that bit.
template <int kFirst, int kLast, int kRows, int kVectors>
HWY_INLINE void take_depth(std::uint64_t& mask, const float* const (&inputs)[kRows], const float* weights,
                           Vec (&at)[kRows][kVectors]) {
  const auto depth = static_cast<Index>(hwy::Num0BitsBelowLS1Bit_Nonzero64(mask));
  mask &= mask - 1;
  advance(weights, depth * kVectors * kLanes);
  Vec x[kRows];
  NETC_UNROLL for (int r = kFirst; r <= kLast; ++r) x[r] = splat(inputs[r][depth]);
  NETC_UNROLL for (int v = 0; v < kVectors; ++v) {
    Vec weight = load(weights + v * kLanes);
    if constexpr (kFirst < kLast) keep_in_register(weight);
    NETC_UNROLL for (int r = kFirst; r <= kLast; ++r) at[r][v] = hn::MulAdd(x[r], weight, at[r][v]);
  }
}

// The loops are counted: their exits are known long before the sums are, so mispredicting one costs little.
template <int kRows, int kVectors>
HWY_INLINE void multiply_rows(std::uint64_t first, std::uint64_t second, const float* const (&inputs)[kRows],
                              const float* weights, SumTile<kVectors>& tile, Prefetcher& prefetcher) {
  Vec at[kRows][kVectors];
  tile.start(at);
  std::uint64_t shared = first;
  int left = std::popcount(first);
  if constexpr (kRows == 2) {
    // Each row takes depths that the other lacks, for as long as both have some. What remains they take together,
    // unless it is worth another loop, and one row has enough sums to keep the processor busy.
    constexpr int kLeastExcess = 10;
    constexpr int kLeastLoneVectors = 6;
    left = std::popcount(first | second);
    shared = first & second;
    first ^= shared;
    second ^= shared;
    int apart = std::min(std::popcount(first), std::popcount(second));
    const int excess = std::popcount(first) - std::popcount(second);
    for (left -= 2 * apart; apart > 0; --apart) {
      take_depth<0, 0>(first, inputs, weights, at);
      take_depth<1, 1>(second, inputs, weights, at);
    }
    if (kVectors >= kLeastLoneVectors && std::abs(excess) >= kLeastExcess) {
      left -= std::abs(excess);
      for (int i = excess; i > 0; --i, prefetcher.advance()) take_depth<0, 0>(first, inputs, weights, at);
      for (int i = excess; i < 0; ++i, prefetcher.advance()) take_depth<1, 1>(second, inputs, weights, at);
    }
    shared |= first | second;
  }
  for (; left > 0; --left) {
    take_depth<0, kRows - 1>(shared, inputs, weights, at);
    prefetcher.advance();
  }
  tile.finish(at);
}

template <int kVectors>
HWY_NOINLINE void multiply_lines(const ZeroSkippingProduct& product, const Sums& sums) {
  const bool backwards = product.direction < 0;
  const MaskedRow step{product.direction * product.step.input, product.direction * product.step.mask};
  const float* weights = product.weights;
  // Mostly over a quarter of the depths are taken together, and each of those fetches up to a cache line.
  const Index row_floats = ceil_div(product.lookahead.floats, product.rows);
  const float* due = row_floats > 0 ? product.lookahead.from : weights;
  Prefetcher prefetcher(
      due, std::min(ceil_div(2 * row_floats * Index{sizeof(float)}, ceil_div(product.depth, 4)), kAlignmentBytes));

  const float* claimed = product.claimed;
  const auto finish_rows = [&](Index rows) NETC_INLINED {
    prefetcher.catch_up(due += rows * row_floats);
    for (; claimed != nullptr && rows > 0; --rows, claimed += product.claimed_stride) claim<kVectors * kLanes>(claimed);
  };
  SumTile<kVectors> tile(sums, 0);
  const MaskedRow* line = product.lines;
  for (Index left = product.rows, row = product.first_row; left > 0; line += left > 0 ? product.direction : 0) {
    Index rows = std::min(left, backwards ? row + 1 : product.line_rows - row);
    left -= rows;
    const float* input = product.input + line->input + row * product.step.input;
    const std::uint64_t* masks = product.masks + line->mask + row * product.step.mask;
    row = backwards ? product.line_rows - 1 : 0;
    const auto take_lone_row = [&]() NETC_INLINED {
      multiply_rows<1>(*masks, 0, {input}, weights, tile, prefetcher);
      finish_rows(1);
      input += step.input;
      masks += step.mask;
    };
    if (backwards && rows % 2 != 0) take_lone_row();
    // Masks are fetched a pair early, so that a mispredicted loop can start again at once.
    std::uint64_t first = masks[0];
    std::uint64_t second = masks[step.mask];
    for (; rows >= 2; rows -= 2, input += 2 * step.input) {
      masks += 2 * step.mask;
      NETC_UNROLL for (Index i = 0; i < kMaskBits; i += kAlignmentFloats) {
        __builtin_prefetch(input + 2 * step.input + i);
        __builtin_prefetch(input + 3 * step.input + i);
      }

      multiply_rows<2>(std::exchange(first, masks[0]), std::exchange(second, masks[step.mask]),
                       {input, input + step.input}, weights, tile, prefetcher);
      finish_rows(2);
    }
    if (!backwards && rows > 0) take_lone_row();
  }
}

}  // namespace

void multiply_skipping(const ZeroSkippingProduct& product, const Sums& sums) {
  constexpr int kUnused = kLeastSkippingVectors - 1;
  with_constant<kSkippingVectors - kUnused>(ceil_div(sums.columns, kLanes) - kUnused, [&](auto more) NETC_INLINED {
    multiply_lines<more + kUnused>(product, sums);
  });
}

void mark_nonzeros(const Marking& marking) {
  static_assert(std::endian::native == std::endian::little);
  const Marking job = marking;
  for (Index row = 0; row < job.rows; ++row) {
    std::uint64_t* mask = job.masks + row * job.mask_stride;
    for (Index start = 0; start < job.depth; start += job.segment_depth, ++mask) {
      const float* input = job.input + row * job.input_stride + start;
      const auto mark = [&](Index first, auto lanes) NETC_INLINED {
        const hn::RebindToSigned<Tag> whole;  // As a number, a NaN would not be unequal to zero.
        const auto nonzero = hn::Ne(hn::BitCast(whole, lanes.read(input + first)), hn::Zero(whole));
        if constexpr (kLanes >= 8) {
          hn::StoreMaskBits(whole, nonzero, reinterpret_cast<std::uint8_t*>(mask) + first / 8);
        } else {
          std::uint8_t bits[8] = {};
          hn::StoreMaskBits(whole, nonzero, bits);
          *mask |= std::uint64_t{bits[0]} << first;
        }
      };
      const Index depth = std::min(job.segment_depth, job.depth - start);
      if (kLanes < 8 || depth < kMaskBits) *mask = 0;
      if (depth < kMaskBits) {
        for_each_vector(depth, mark);
        continue;
      }
      NETC_UNROLL for (Index first = 0; first < kMaskBits; first += kLanes) mark(first, AllLanes());
    }
  }
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

NETC_EXPORT(multiply_skipping);
NETC_EXPORT(mark_nonzeros);
