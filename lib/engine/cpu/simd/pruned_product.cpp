#include <array>
#include <bit>

#include "base/bytes.h"
#include "base/memory.h"
#include "cpu/simd/matrix.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/pruned_product.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/numbers-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {
namespace {

// The weights that one row of the matrix has within the product's columns.
struct Run {
  Index depth;
  Index begin;
  Index end;
};

// Calls body(runs, count) for those that meet a nonzero. A list, made without branches, lets them be fetched early.
// `lanes` is the tag of one input.
template <class Lanes, class Body>
HWY_INLINE void in_lists_of_runs(const PrunedProduct& product, Lanes lanes, const Body& body) {
  constexpr Index kListed = 512;
  const std::uint32_t* starts = product.weights->starts.data() + product.first_segment;
  for (Index first = 0; first < product.depth; first += kListed) {
    Run runs[kListed];
    Index count = 0;
    for (Index depth = first; depth < std::min(first + kListed, product.depth); ++depth) {
      const Index row = depth * product.row_segments;
      runs[count] = {depth, starts[row], starts[row + product.segments]};
      const auto x = hn::LoadU(lanes, product.input + depth * hn::MaxLanes(lanes));
      count += hn::AllTrue(lanes, hn::Eq(x, hn::Zero(lanes))) ? 0 : 1;
    }
    body(runs, count);
  }
}

HWY_INLINE void fetch(const void* from, Index bytes) {
  for (Index i = 0; i < bytes; i += kAlignmentBytes) __builtin_prefetch(static_cast<const char*>(from) + i);
}

// As floats, which may lie in the scratch memory.
HWY_INLINE const float* weights_of(const PrunedProduct& product, const Run& run) {
  const char* numbers = product.weights->numbers.data();
  if (!product.weights->halves) return reinterpret_cast<const float*>(numbers) + run.begin;
  for (Index i = run.begin; i < run.end; i += kLanes)
    store(load_numbers(reinterpret_cast<const std::uint16_t*>(numbers) + i), product.scratch + (i - run.begin));
  return product.scratch;
}

template <class Lanes>
HWY_INLINE void scatter(const PrunedProduct& product, Lanes lanes) {
  constexpr Index kWidth = hn::MaxLanes(Lanes());
  constexpr Index kRunsAhead = 4;
  const CompactValues& matrix = *product.weights;
  const Index first_column = product.first_segment * CompactValues::kSegmentColumns;
  float* const sums = product.sums;
  in_lists_of_runs(product, lanes, [&](const Run* runs, Index count) NETC_INLINED {
    for (Index i = 0; i < count; ++i) {
      const Run& later = runs[std::min(i + kRunsAhead, count - 1)];
      const Index later_size = later.end - later.begin;
      fetch(matrix.numbers.data() + later.begin * matrix.number_bytes(), later_size * matrix.number_bytes());
      fetch(matrix.columns.data() + later.begin, later_size * Index{sizeof(std::uint16_t)});

      const auto x = hn::LoadU(lanes, product.input + runs[i].depth * kWidth);
      const float* weights = weights_of(product, runs[i]);
      const std::uint16_t* columns = matrix.columns.data() + runs[i].begin;
      const Index size = runs[i].end - runs[i].begin;
      _Pragma("GCC unroll 4") for (Index j = 0; j < size; ++j) {
        float* sum = sums + static_cast<std::uint16_t>(columns[j] - first_column) * kWidth;
        hn::StoreU(hn::MulAdd(x, hn::Set(lanes, weights[j]), hn::LoadU(lanes, sum)), lanes, sum);
      }
    }
  });
}

using MaskBits = std::conditional_t<(kLanes > 8), std::uint16_t, std::uint8_t>;

// Moves the first numbers to the lanes whose bits are set, and zeroes the others.
HWY_INLINE Vec spread(Vec numbers, MaskBits bits) {
#if HWY_TARGET <= HWY_AVX3
  return {_mm512_maskz_expand_ps(bits, numbers.raw)};
#else
  alignas(kAlignmentBytes) static constexpr auto kSources = [] {  // Negative for a lane that stays empty.
    std::array<std::array<std::int32_t, kLanes>, 1U << kLanes> sources{};
    for (unsigned mask = 0; mask < sources.size(); ++mask) {
      for (int lane = 0, next = 0; lane < kLanes; ++lane) sources[mask][lane] = (mask >> lane & 1U) != 0 ? next++ : -1;
    }
    return sources;
  }();
  const hn::RebindToSigned<Tag> whole;
  const auto sources = hn::LoadU(whole, kSources[bits].data());
  const Vec moved =
      hn::TableLookupLanes(numbers, hn::IndicesFromVec(kTag, hn::And(sources, hn::Set(whole, kLanes - 1))));
  return hn::AndNot(hn::BitCast(kTag, hn::BroadcastSignBit(sources)), moved);
#endif
}

// `later` are as many runs, which are fetched meanwhile.
template <int kCount, class Number>
HWY_INLINE void add_masked_rows(const PrunedProduct& product, const Run* runs, const Run* later) {
  constexpr Index kSegmentVectors = CompactValues::kSegmentColumns / kLanes;
  const auto* numbers = reinterpret_cast<const Number*>(product.weights->numbers.data());
  const auto masks_of = [&](const Run& run) {
    const Index segment = run.depth * product.row_segments + product.first_segment;
    return reinterpret_cast<const char*>(product.masks) + segment * kSegmentVectors * Index{sizeof(MaskBits)};
  };
  const Index vectors = product.segments * kSegmentVectors;
  const Number* next[kCount];
  const char* masks[kCount];
  Vec x[kCount];
  NETC_UNROLL for (int i = 0; i < kCount; ++i) {
    next[i] = numbers + runs[i].begin;
    masks[i] = masks_of(runs[i]);
    x[i] = splat(product.input[runs[i].depth]);
    fetch(masks_of(later[i]), vectors * Index{sizeof(MaskBits)});
    fetch(numbers + later[i].begin, (later[i].end - later[i].begin) * Index{sizeof(Number)});
  }
  float* const sums = product.sums;
  for (Index v = 0; v < vectors; ++v) {
    Vec sum = load(sums + v * kLanes);
    NETC_UNROLL for (int i = 0; i < kCount; ++i) {
      const auto bits = read_unaligned<MaskBits>(masks[i] + v * Index{sizeof(MaskBits)});
      sum = hn::MulAdd(x[i], spread(load_numbers(next[i]), bits), sum);
      next[i] += __builtin_popcountll(bits);
    }
    store(sum, sums + v * kLanes);
  }
}

template <class Number>
void add_masked(const PrunedProduct& product) {
  constexpr int kRowsAtOnce = 4;
  in_lists_of_runs(product, hn::CappedTag<float, 1>(), [&](const Run* runs, Index count) NETC_INLINED {
    Index i = 0;
    for (; i + kRowsAtOnce <= count; i += kRowsAtOnce)
      add_masked_rows<kRowsAtOnce, Number>(product, runs + i, runs + std::min(i + kRowsAtOnce, count - kRowsAtOnce));
    for (; i < count; ++i) add_masked_rows<1, Number>(product, runs + i, runs + i);
  });
}

}  // namespace

void accumulate_row(const PrunedProduct& product) { scatter(product, hn::CappedTag<float, 1>()); }

void accumulate_lanes(const PrunedProduct& product) { scatter(product, kTag); }

void accumulate_masked(const PrunedProduct& product) {
  product.weights->halves ? add_masked<std::uint16_t>(product) : add_masked<float>(product);
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

NETC_EXPORT(accumulate_row);
NETC_EXPORT(accumulate_lanes);
NETC_EXPORT(accumulate_masked);
