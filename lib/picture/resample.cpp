#include "picture/resample.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace netc {
namespace {

constexpr float kWholeWeight = 2048;

// The two pixels that one is blended from.
struct Tap {
  std::array<std::int32_t, 2> index;
  std::array<std::int16_t, 2> weight;
};

std::vector<Tap> taps_for(Zoom zoom, Index length) {
  const double step = 1 / zoom.factor;
  const auto inside = [&](Index index) { return static_cast<std::int32_t>(std::clamp<Index>(index, 0, length - 1)); };
  const auto weight = [](float share) { return static_cast<std::int16_t>(std::lrint(share * kWholeWeight)); };
  std::vector<Tap> taps(zoom.count);
  for (Index i = 0; i < zoom.count; ++i) {
    const auto position = static_cast<float>((static_cast<double>(zoom.first + i) + 0.5) * step - 0.5);
    const float before = std::floor(position);
    const auto index = static_cast<Index>(before);
    taps[i] = {{inside(index), inside(index + 1)}, {weight(1 - (position - before)), weight(position - before)}};
  }
  return taps;
}

// Writes each channel's values in turn, with 7 bits of fraction.
template <Index kChannels>
void blend_across(const std::uint8_t* __restrict row, const std::vector<Tap>& taps, std::int16_t* __restrict out) {
  const Index count = std::ssize(taps);
  for (Index x = 0; x < count; ++x) {
    const Tap tap = taps[x];
    const std::uint8_t* left = row + tap.index[0] * kChannels;
    const std::uint8_t* right = row + tap.index[1] * kChannels;
    for (Index c = 0; c < kChannels; ++c) {
      out[c * count + x] = static_cast<std::int16_t>((left[c] * tap.weight[0] + right[c] * tap.weight[1]) >> 4);
    }
  }
}

void blend_down(const std::int16_t* upper, const std::int16_t* lower, Tap tap, Index count, std::uint8_t* out) {
  for (Index x = 0; x < count; ++x) {
    const auto from_upper = static_cast<std::int16_t>((upper[x] * tap.weight[0]) >> 16);
    const auto from_lower = static_cast<std::int16_t>((lower[x] * tap.weight[1]) >> 16);
    out[x] = static_cast<std::uint8_t>((from_upper + from_lower + 2) >> 2);
  }
}

}  // namespace

std::vector<std::uint8_t> resample_to_planes(const Picture& picture, Zoom across, Zoom down) {
  const std::vector<Tap> columns = taps_for(across, picture.size.width);
  const std::vector<Tap> rows = taps_for(down, picture.size.height);
  const Index row_size = picture.channels * across.count;
  // Neighbouring rows differ in parity, so each has a place of its own, and is blended only once.
  std::vector<std::int16_t> blended(2 * row_size);
  std::array<Index, 2> held = {-1, -1};
  const auto blended_row = [&](Index y) {
    std::int16_t* place = &blended[y % 2 * row_size];
    if (held[y % 2] != y) (picture.channels == 3 ? blend_across<3> : blend_across<1>)(picture.at(0, y), columns, place);
    held[y % 2] = y;
    return place;
  };
  std::vector<std::uint8_t> planes(row_size * down.count);
  for (Index y = 0; y < down.count; ++y) {
    const std::int16_t* upper = blended_row(rows[y].index[0]);
    const std::int16_t* lower = blended_row(rows[y].index[1]);
    for (Index c = 0; c < picture.channels; ++c) {
      blend_down(upper + c * across.count, lower + c * across.count, rows[y], across.count,
                 &planes[(c * down.count + y) * across.count]);
    }
  }
  return planes;
}

}  // namespace netc
