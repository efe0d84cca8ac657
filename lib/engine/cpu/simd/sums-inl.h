// Highway includes this once for each target, so the guard toggles.
#if defined(NETC_CPU_SIMD_SUMS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NETC_CPU_SIMD_SUMS_INL_H
#undef NETC_CPU_SIMD_SUMS_INL_H
#else
#define NETC_CPU_SIMD_SUMS_INL_H
#endif

#include "base/memory.h"
#include "cpu/simd/product.h"
#include "cpu/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {

template <Index kFloats>
HWY_INLINE void claim(const float* place) {
  NETC_UNROLL for (Index i = 0; i < kFloats; i += kAlignmentFloats) __builtin_prefetch(place + i, 1, 2);
}

// Goes through the rows of Sums, holding a few of them at a time in registers.
// It has its own copy of what it needs, since the compiler must assume that a vector store changes any other.
template <int kVectors>
class SumTile {
 public:
  SumTile(const Sums& sums, Index first_row, Index output_offset = 0)
      : sums_(sums),
        activation_(&sums.activation),
        last_(sums.columns - kLastColumn),
        has_lower_(sums.activation.lower > -Activation::kUnbounded),
        has_more_(sums.activation.slopes != nullptr || sums.activation.upper < Activation::kUnbounded) {
    sums_.start += first_row * sums.start_stride;
    sums_.output += first_row * sums.output_stride + output_offset;
    if (sums.residual != nullptr) sums_.residual += first_row * sums.residual_stride;
  }

  // Calls body(sum, column) for each sum of one row.
  template <class Body>
  static HWY_INLINE void for_each(Vec (&row)[kVectors], const Body& body) {
    NETC_UNROLL for (int v = 0; v < kVectors; ++v) body(row[v], v * kLanes);
  }

  // Sets each sum of the next row to combine(its start, its vector's number).
  template <class Combine>
  HWY_INLINE void start_row(Vec (&row)[kVectors], const Combine& combine) {
    NETC_UNROLL for (int v = 0; v < kVectors; ++v) row[v] = combine(load(sums_.start + v * kLanes), v);
    advance(sums_.start, sums_.start_stride);
  }

  template <int kRows>
  HWY_INLINE void start(Vec (&tile)[kRows][kVectors]) {
    NETC_UNROLL for (auto& row : tile) start_row(row, [](Vec start, int) NETC_INLINED { return start; });
  }

  template <int kRows>
  HWY_INLINE void finish(Vec (&tile)[kRows][kVectors]) {
    const auto for_all = [&](const auto& body) NETC_INLINED { NETC_UNROLL for (auto& row : tile) for_each(row, body); };
    if (sums_.rows_ahead != 0) fetch_ahead(kRows);
    if (sums_.residual != nullptr) {
      NETC_UNROLL for (auto& row : tile) {
        for_each(row, [&](Vec& sum, Index column) NETC_INLINED {
          sum =
              hn::Add(sum, column == kLastColumn ? last_.read(sums_.residual + column) : load(sums_.residual + column));
        });
        advance(sums_.residual, sums_.residual_stride);
      }
    }
    pin(activation_);  // Hoisted out of the loops, the bounds would take registers from the sums.
    const Activation& activation = *activation_;
    if (has_more_) {
      if (activation.slopes != nullptr) {
        for_all([&](Vec& sum, Index column) NETC_INLINED { sum = leak(sum, load(activation.slopes + column)); });
      }
      if (activation.upper < Activation::kUnbounded) {
        for_all([upper = splat(activation.upper)](Vec& sum, Index) NETC_INLINED { sum = at_most(sum, upper); });
      }
    }
    if (has_lower_)
      for_all([lower = splat(activation.lower)](Vec& sum, Index) NETC_INLINED { sum = at_least(sum, lower); });
    NETC_UNROLL for (auto& row : tile) {
      for_each(row, [&](Vec& sum, Index column) NETC_INLINED {
        column == kLastColumn ? last_.write(sum, sums_.output + column) : store(sum, sums_.output + column);
      });
      advance(sums_.output, sums_.output_stride);
    }
  }

 private:
  HWY_INLINE void fetch_ahead(Index rows) const {
    const auto fetch = [&](const float* place, Index stride) NETC_INLINED {
      place += sums_.rows_ahead * stride;
      for (Index left = rows; left > 0; --left, advance(place, stride)) claim<kVectors * kLanes>(place);
    };
    fetch(sums_.output, sums_.output_stride);
    if (sums_.residual != nullptr && sums_.residual != sums_.output) fetch(sums_.residual, sums_.residual_stride);
  }

  static constexpr Index kLastColumn = (kVectors - 1) * kLanes;

  Sums sums_;
  const Activation* activation_;
  FirstLanes last_;
  bool has_lower_;
  bool has_more_;
};

// Cuts rows into tiles of nearly equal size, since a short one cannot hide the latency of its sums.
// Calls body(size, first row, tiles) for each size.
template <class Body>
HWY_INLINE void in_even_tiles(Index rows, Index most, const Body& body) {
  const Index tiles = ceil_div(rows, most);
  const Index size = ceil_div(rows, tiles);
  const Index short_tiles = tiles * size - rows;
  body(size, Index{0}, tiles - short_tiles);
  if (short_tiles > 0) body(size - 1, (tiles - short_tiles) * size, short_tiles);
}

// Spreads a lookahead over a product's steps.
class Prefetcher {
 public:
  Prefetcher(const float* from, Index step_bytes)
      : address_(reinterpret_cast<std::uintptr_t>(from)), step_(step_bytes) {}

  HWY_INLINE void advance() { fetch(step_); }

  HWY_INLINE void catch_up(const float* due) {
    while (address_ < reinterpret_cast<std::uintptr_t>(due)) fetch(kAlignmentBytes);
  }

 private:
  // Into the second-level cache, since the first is full of what is in use.
  HWY_INLINE void fetch(Index step) {
    __builtin_prefetch(reinterpret_cast<const void*>(address_), 0, 2);  // NOLINT(performance-no-int-to-ptr)
    address_ += step;
  }

  std::uintptr_t address_;
  Index step_;
};

// In each step: enough to have the next weights by the end of a few tiles.
template <int kVectors>
constexpr Index kPrefetches = std::min<Index>(ceil_div(kVectors* kLanes, kAlignmentFloats), 2);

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

// Some tiles of one height, in one of a dense product's repeats.
struct StripPart {
  Index repeat;
  Index first_row;
  Index tiles;
  Prefetcher& prefetcher;
  WritePrefetcher& claimer;
};

// Calls body(the tiles' height as a constant, part). A tile advances the prefetcher kPrefetches times in each step.
template <int kMostRows, int kVectors, class Body>
HWY_INLINE void for_each_part(const DenseProduct& product, Index steps, const Body& body) {
  const Index rows = std::ssize(product.rows);
  const Index tiles = product.repeats.count * ceil_div(rows, kMostRows);
  const Index step = ceil_div(product.lookahead.floats * Index{sizeof(float)}, tiles * steps * kPrefetches<kVectors>);
  Prefetcher prefetcher(step > 0 ? product.lookahead.from : product.weights, std::min(step, kAlignmentBytes));
  WritePrefetcher claimer{product.claims, static_cast<std::size_t>(ceil_div(std::ssize(product.claims.places), tiles))};
  for (Index repeat = 0; repeat < product.repeats.count; ++repeat) {
    in_even_tiles(rows, kMostRows, [&](Index height, Index first_row, Index count) NETC_INLINED {
      with_constant<kMostRows>(height, [&](auto constant) NETC_INLINED {
        body(constant, StripPart{repeat, first_row, count, prefetcher, claimer});
      });
    });
  }
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
