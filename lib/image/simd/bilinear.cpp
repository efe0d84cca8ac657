// Plain loops, which the compiler vectorises for each of Highway's targets.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "base/bytes.h"
#include "base/instruction_set.h"
#include "image/resample.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "image/simd/bilinear.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace netc::HWY_NAMESPACE {
namespace {

// The two pixels that one is blended from.
struct Tap {
  std::int32_t before;
  std::int32_t after;
  float share;  // Of the second.
};

Tap tap_at(Zoom zoom, Index position, Index length) {
  const auto centre = static_cast<float>((static_cast<double>(zoom.first + position) + 0.5) * (1 / zoom.factor) - 0.5);
  const float before = std::floor(centre);
  const auto index = static_cast<std::int32_t>(before);
  const auto last = static_cast<std::int32_t>(length - 1);
  return {std::clamp(index, 0, last), std::clamp(index + 1, 0, last), centre - before};
}

// Weights have 11 bits of fraction, and rows that are blended across have 7. Those hold one channel after another.
template <Index kChannels>
class ByteBlender {
 public:
  using Partial = std::int16_t;

  ByteBlender(Zoom zoom, Index width) : row_bytes_(width * kChannels), pairs_(2 * zoom.count) {
    for (Index x = 0; x < zoom.count; ++x) {
      const Tap tap = tap_at(zoom, x, width);
      const float share = tap.before == tap.after ? 0 : tap.share;
      offsets_.push_back(tap.before * kChannels);
      left_weights_.push_back(weight(1 - share));
      right_weights_.push_back(weight(share));
      if (offsets_.back() + kPairBytes <= row_bytes_) whole_pairs_ = x + 1;
    }
  }

  void across(const std::uint8_t* row, Partial* __restrict out) {
    const Index count = std::ssize(offsets_);
    gather(row, offsets_.data(), pairs_.data());
    for (Index x = 0; x < count; ++x) {
      const std::uint32_t words[2] = {pairs_[2 * x], pairs_[2 * x + 1]};
      for (Index c = 0; c < kChannels; ++c) {
        const auto left = static_cast<std::int32_t>(words[0] >> (8 * c) & 0xFF);
        const auto right = static_cast<std::int32_t>(words[(kChannels + c) / 4] >> ((kChannels + c) % 4 * 8) & 0xFF);
        out[c * count + x] = static_cast<Partial>((left * left_weights_[x] + right * right_weights_[x]) >> 4);
      }
    }
  }

  static void down(const Partial* upper, const Partial* lower, float share, Plane plane, Index count) {
    const Partial upper_weight = weight(1 - share);
    const Partial lower_weight = weight(share);
    for (Index x = 0; x < count; ++x) {
      const auto from_upper = static_cast<Partial>((upper[plane.channel * count + x] * upper_weight) >> 16);
      const auto from_lower = static_cast<Partial>((lower[plane.channel * count + x] * lower_weight) >> 16);
      const auto pixel = static_cast<Partial>(static_cast<Partial>(from_upper + from_lower + 2) >> 2);
      plane.values[x] = (static_cast<float>(pixel) - plane.mean) * plane.scale;
    }
  }

 private:
  static constexpr Index kPairBytes = 8;

  static Partial weight(float share) { return static_cast<Partial>(std::lrint(share * 2048)); }

  // One load brings all channels of both pixels, so that the rest can be done in vectors.
  void gather(const std::uint8_t* row, const Index* offsets, std::uint32_t* __restrict pairs) const {
    const Index whole = whole_pairs_;
#pragma GCC unroll 4
    for (Index x = 0; x < whole; ++x) std::memcpy(pairs + 2 * x, row + offsets[x], kPairBytes);
    for (Index x = whole; x < std::ssize(offsets_); ++x)
      std::memcpy(pairs + 2 * x, row + offsets[x], row_bytes_ - offsets[x]);
  }

  Index row_bytes_;
  Index whole_pairs_ = 0;  // Those whose load ends within the row.
  std::vector<Index> offsets_;
  std::vector<std::int32_t> left_weights_;
  std::vector<std::int32_t> right_weights_;
  std::vector<std::uint32_t> pairs_;
};

// Rows that are blended across hold one pixel after another.
template <Index kChannels>
class FloatBlender {
 public:
  using Partial = float;

  FloatBlender(Zoom zoom, Index width) {
    for (Index x = 0; x < zoom.count; ++x) {
      taps_.push_back(tap_at(zoom, x, width));
      if (kChannels > 1 && taps_.back().after + 1 < width) whole_vectors_ = x;
    }
  }

  void across(const float* __restrict row, float* __restrict out) const {
    using Four = float __attribute__((vector_size(16)));
    blend<Four, 1>(row, std::span(taps_).first(whole_vectors_), out);
    blend<float, kChannels>(row, std::span(taps_).subspan(whole_vectors_), out + whole_vectors_ * kChannels);
  }

  static void down(const float* upper, const float* lower, float share, Plane plane, Index count) {
    for (Index x = 0; x < count; ++x) {
      const Index at = x * kChannels + plane.channel;
      plane.values[x] = (upper[at] * (1 - share) + lower[at] * share - plane.mean) * plane.scale;
    }
  }

 private:
  // Takes each pixel as so many parts.
  template <class Part, Index kParts>
  static void blend(const float* row, std::span<const Tap> taps, float* __restrict out) {
#pragma GCC unroll 4
    for (const Tap tap : taps) {
      for (Index i = 0; i < kParts; ++i) {
        const auto left = read_unaligned<Part>(reinterpret_cast<const char*>(row + tap.before * kChannels + i));
        const auto right = read_unaligned<Part>(reinterpret_cast<const char*>(row + tap.after * kChannels + i));
        const Part blended = left + (right - left) * tap.share;
        std::memcpy(out + i, &blended, sizeof(Part));
      }
      out += kChannels;
    }
  }

  std::vector<Tap> taps_;
  Index whole_vectors_ = 0;  // The pixels for which a value too many may be read and written.
};

Plane row_of(Plane plane, Index y, Index width) {
  plane.values += y * (width + plane.margin);
  return plane;
}

template <Index kChannels, class Value>
void copy_row(const Value* __restrict pixels, Plane plane, Index count) {
  for (Index x = 0; x < count; ++x) {
    plane.values[x] = (static_cast<float>(pixels[x * kChannels + plane.channel]) - plane.mean) * plane.scale;
  }
}

template <template <Index> class Blender, Index kChannels, class Value>
void resample_channels(const Raster<Value>& raster, Zoom across, Zoom down, std::span<const Plane> planes) {
  if (across.factor == 1 && down.factor == 1) {
    for (Index y = 0; y < down.count; ++y) {
      const Value* pixels = raster.row(down.first + y) + across.first * kChannels;
      for (const Plane& plane : planes) copy_row<kChannels>(pixels, row_of(plane, y, across.count), across.count);
    }
    return;
  }
  Blender<kChannels> blender(across, raster.size.width);
  // Neighbouring rows differ in parity, so each has a place of its own, and is blended only once.
  const Index row_size = kChannels * across.count;
  std::vector<typename Blender<kChannels>::Partial> rows(2 * row_size);
  Index held[2] = {-1, -1};
  for (Index y = 0; y < down.count; ++y) {
    const Tap tap = tap_at(down, y, raster.size.height);
    for (const Index source : {tap.before, tap.after}) {
      if (held[source % 2] != source) blender.across(raster.row(source), &rows[source % 2 * row_size]);
      held[source % 2] = source;
    }
    for (const Plane& plane : planes) {
      Blender<kChannels>::down(&rows[tap.before % 2 * row_size], &rows[tap.after % 2 * row_size], tap.share,
                               row_of(plane, y, across.count), across.count);
    }
  }
}

template <template <Index> class Blender, class Value>
void resample_with(const Raster<Value>& raster, const Zooms& zooms, std::span<const Plane> planes) {
  if (raster.channels == 1) return resample_channels<Blender, 1>(raster, zooms[0], zooms[1], planes);
  if (raster.channels == 3) return resample_channels<Blender, 3>(raster, zooms[0], zooms[1], planes);
  resample_channels<Blender, 4>(raster, zooms[0], zooms[1], planes);
}

}  // namespace

void resample_bytes(const Raster<std::uint8_t>& raster, const Zooms& zooms, std::span<const Plane> planes) {
  resample_with<ByteBlender>(raster, zooms, planes);
}

void resample_floats(const Raster<float>& raster, const Zooms& zooms, std::span<const Plane> planes) {
  resample_with<FloatBlender>(raster, zooms, planes);
}

}  // namespace netc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace netc {

void resample(const Raster<std::uint8_t>& raster, const Zooms& zooms, std::span<const Plane> planes) {
  NETC_DISPATCH(resample_bytes)(raster, zooms, planes);
}

void resample(const Raster<float>& raster, const Zooms& zooms, std::span<const Plane> planes) {
  NETC_DISPATCH(resample_floats)(raster, zooms, planes);
}

}  // namespace netc
#endif
