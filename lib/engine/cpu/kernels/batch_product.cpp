#include "cpu/kernels/batch_product.h"

#include <vector>

#include "cpu/simd/plane.h"
#include "cpu/simd/product.h"

namespace netc::cpu {
namespace {

std::vector<Index> multiples_of(Index stride, Index count) {
  std::vector<Index> multiples(count);
  for (Index i = 0; i < count; ++i) multiples[i] = i * stride;
  return multiples;
}

}  // namespace

KernelPtr make_batch_product(const Layout& left, const Layout& output, const Machine& machine) {
  constexpr Index kPartPixels = 48;  // Fewer would not repay packing the second matrix.
  const Index strip = std::min(machine.strip_vectors * machine.lanes, machine.whole_vectors(output.channels));
  const std::vector<Index> pixels = multiples_of(left.pixel_stride, left.width);
  const std::vector<Index> depths = multiples_of(left.channel_stride, left.channels);
  const std::vector<float> zeros(strip);
  const Traits traits{.name = "batch product",
                      .cycles = 0.6 * static_cast<double>(output.pixels() * machine.vectors(output.channels)) *
                                static_cast<double>(left.channels + 4),
                      .parts = ceil_div(output.width, kPartPixels)};
  const auto multiply = [=](std::span<const Image> inputs, const Image& to, const Tile& tile, float* packed) {
    const Image& right = inputs[1];
    const Range own{tile.parts.begin * kPartPixels, std::min(tile.parts.end * kPartPixels, to.width)};
    for_each_row(tile, [&](Index image, Index y) {
      for (Index first = 0; first < to.channels; first += strip) {
        const Index columns = std::min(strip, to.channels - first);
        simd::copy_plane({right.at(image, y) + first * right.channel_stride, right.pixel_stride, right.channel_stride},
                         {packed, strip}, {right.width, columns});
        simd::multiply_dense({.input = inputs[0].at(image, y),
                              .rows = std::span(pixels).subspan(own.begin, own.size()),
                              .taps = depths,
                              .weights = packed,
                              .weight_stride = strip},
                             {.columns = columns,
                              .start = zeros.data(),
                              .output = to.at(image, y, own.begin) + first,
                              .output_stride = to.pixel_stride});
      }
    });
  };
  return kernel_of(traits, multiply, strip * left.channels);
}

}  // namespace netc::cpu
