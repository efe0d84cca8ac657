#include <bit>

#include "cpu/simd/plane.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/copy.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {
namespace {

void copy_each(Source from, Destination to, Extent extent) {
  if (extent.rows > extent.columns) {  // The longer loop goes inside.
    std::swap(extent.rows, extent.columns);
    std::swap(from.row_stride, from.column_stride);
    std::swap(to.row_stride, to.column_stride);
  }
  for (Index r = 0; r < extent.rows; ++r) {
    const float* source = from.row(r);
    float* destination = to.row(r);
    _Pragma("GCC unroll 4") for (Index c = 0; c < extent.columns; ++c) {
      destination[c * to.column_stride] = source[c * from.column_stride];
    }
  }
}

#if HWY_TARGET != HWY_SCALAR
// The source's columns and the destination's rows are contiguous.
template <int kSide = kLanes>
void transpose(Source from, Destination to, Extent extent) {
  if constexpr (kSide > 4) {
    if (std::min(extent.rows, extent.columns) < kSide) return transpose<kSide / 2>(from, to, extent);
  }
  const hn::FixedTag<float, kSide> tag;
  // The last square overlaps the one before it.
  for (Index next_row = 0; next_row < extent.rows; next_row += kSide) {
    const Index r = std::min(next_row, extent.rows - kSide);
    for (Index next_column = 0; next_column < extent.columns; next_column += kSide) {
      const Index c = std::min(next_column, extent.columns - kSide);
      hn::Vec<decltype(tag)> square[2][kSide];
      const float* column = from.data + c * from.column_stride + r;
      NETC_UNROLL for (int i = 0; i < kSide; ++i, advance(column, from.column_stride)) square[0][i] =
          hn::LoadU(tag, column);
      // Parting the even values from the odd moves one bit of their index from its end to its front.
      constexpr int kRounds = std::countr_zero(unsigned{kSide});
      NETC_UNROLL for (int round = 0; round < kRounds; ++round) {
        const auto& before = square[round % 2];
        NETC_UNROLL for (int i = 0; i < kSide; i += 2) {
          square[1 - round % 2][i / 2] = hn::ConcatEven(tag, before[i + 1], before[i]);
          square[1 - round % 2][(kSide + i) / 2] = hn::ConcatOdd(tag, before[i + 1], before[i]);
        }
      }
      float* row = to.row(r) + c;
      NETC_UNROLL for (int i = 0; i < kSide; ++i, advance(row, to.row_stride))
          hn::StoreU(square[kRounds % 2][i], tag, row);
    }
  }
}
#endif

// Of the source's columns, whose stride is 2.
void copy_every_other(Source from, Destination to, Extent extent) {
  for (Index c = 0; c < extent.columns; c += kLanes) {
    const Index count = std::min(kLanes, extent.columns - c);
    const FirstLanes lower(std::min(2 * count - 1, kLanes));
    const FirstLanes upper(std::max<Index>(2 * count - 1 - kLanes, 0));
    const FirstLanes kept(count);
    for (Index r = 0; r < extent.rows; ++r) {
      const float* source = from.row(r) + 2 * c;
#if HWY_TARGET != HWY_SCALAR
      kept.write(hn::ConcatEven(kTag, upper.read(source + kLanes), lower.read(source)), to.row(r) + c);
#else
      kept.write(lower.read(source), to.row(r) + c);
#endif
    }
  }
}

// Makes one run of kGroups, which lie `stride` apart. Their last vector overlaps the one before it.
template <int kGroups, int kMostLanes = kLanes>
HWY_INLINE void interleave(const float* from, Index stride, Index length, float* output) {
  const hn::CappedTag<float, kMostLanes> tag;
  constexpr Index kWidth = hn::MaxLanes(decltype(tag)());
  if constexpr (kWidth > 4) {
    if (length < kWidth) return interleave<kGroups, 4>(from, stride, length, output);
  }
  for (Index next = 0; next < length; next += kWidth) {
    const Index first = std::min(next, length - kWidth);
    const auto run = [&](Index group) NETC_INLINED { return hn::LoadU(tag, from + group * stride + first); };
    float* to = output + first * kGroups;
    if constexpr (kGroups == 2) hn::StoreInterleaved2(run(0), run(1), tag, to);
    if constexpr (kGroups == 3) hn::StoreInterleaved3(run(0), run(1), run(2), tag, to);
    if constexpr (kGroups == 4) hn::StoreInterleaved4(run(0), run(1), run(2), run(3), tag, to);
  }
}

// The reverse, for runs of at least a vector.
template <int kGroups>
void deinterleave(const float* input, Index length, Destination to) {
  for (Index next = 0; next < length; next += kLanes) {
    const Index first = std::min(next, length - kLanes);
    const float* from = input + first * kGroups;
    Vec runs[kGroups];
    if constexpr (kGroups == 2) hn::LoadInterleaved2(kTag, from, runs[0], runs[1]);
    if constexpr (kGroups == 3) hn::LoadInterleaved3(kTag, from, runs[0], runs[1], runs[2]);
    if constexpr (kGroups == 4) hn::LoadInterleaved4(kTag, from, runs[0], runs[1], runs[2], runs[3]);
    NETC_UNROLL for (int group = 0; group < kGroups; ++group) store(runs[group], to.row(group) + first);
  }
}

// Calls body with a number of groups from 2 to 4 as a constant.
template <class Body>
HWY_INLINE void with_groups(Index groups, const Body& body) {
  with_constant<3>(groups - 1, [&](auto fewer) NETC_INLINED { body(std::integral_constant<int, fewer + 1>()); });
}

}  // namespace

void interleave_each_row(Index groups, Source input, Destination output, Extent extent) {
  with_groups(groups, [&](auto count) NETC_INLINED {
    const Index length = extent.columns / count;
    for (Index r = 0; r < extent.rows; ++r) interleave<count>(input.row(r), length, length, output.row(r));
  });
}

void repeat_each_column(Index times, Source input, Destination output, Extent extent) {
  for_each_vector(extent.columns, [&](Index c, auto lanes) NETC_INLINED {
    std::int32_t sources[kLanes];
    for (Index lane = 0, source = 0, left = times - c % times; lane < kLanes; ++lane) {
      sources[lane] = static_cast<std::int32_t>(source);
      if (--left > 0) continue;
      ++source;
      left = times;
    }
    const auto indices = hn::SetTableIndices(kTag, sources);
    const Index first = c / times;
    const FirstLanes present(std::min(kLanes, extent.columns / times - first));
    for (Index r = 0; r < extent.rows; ++r)
      lanes.write(hn::TableLookupLanes(present.read(input.row(r) + first), indices), output.row(r) + c);
  });
}

void copy_plane(Source from, Destination to, Extent extent) {
  if ((to.column_stride != 1 && to.row_stride == 1) || extent.columns == 1) {
    std::swap(extent.rows, extent.columns);
    std::swap(from.row_stride, from.column_stride);
    std::swap(to.row_stride, to.column_stride);
  }
  if (from.column_stride == 1 && to.column_stride == 1) {
    if (from.row_stride == extent.columns && to.row_stride == extent.columns)
      extent = {1, extent.rows * extent.columns};
    for (Index r = 0; r < extent.rows; ++r) {
      for_each_vector(extent.columns, [&](Index c, auto lanes)
                                          NETC_INLINED { lanes.write(lanes.read(from.row(r) + c), to.row(r) + c); });
    }
    return;
  }
  if (from.column_stride == 0 && to.column_stride == 1) {
    for (Index r = 0; r < extent.rows; ++r)
      for_each_vector(extent.columns,
                      [&](Index c, auto lanes) NETC_INLINED { lanes.write(splat(*from.row(r)), to.row(r) + c); });
    return;
  }
  const auto [few, many] = std::minmax(extent.rows, extent.columns);
  if (from.row_stride == 1 && to.column_stride == 1 && few >= 2 && few <= 4 && many >= std::max<Index>(kLanes, 4)) {
    if (few == extent.rows && from.column_stride == few)
      return with_groups(few, [&](auto count) NETC_INLINED { deinterleave<count>(from.data, many, to); });
    if (few == extent.columns && to.row_stride == few) {
      return with_groups(
          few, [&](auto count) NETC_INLINED { interleave<count>(from.data, from.column_stride, many, to.data); });
    }
  }
  if (from.column_stride == 2 && to.column_stride == 1 && extent.columns >= 4)
    return copy_every_other(from, to, extent);
#if HWY_TARGET != HWY_SCALAR
  if (from.row_stride == 1 && to.column_stride == 1 && std::min(extent.rows, extent.columns) >= 4) {
    return transpose(from, to, extent);
  }
#endif
  copy_each(from, to, extent);
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

NETC_EXPORT(interleave_each_row);
NETC_EXPORT(repeat_each_column);
NETC_EXPORT(copy_plane);
