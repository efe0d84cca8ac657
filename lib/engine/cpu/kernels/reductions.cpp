#include "cpu/kernels/reductions.h"

#include <fmt/core.h>

#include "cpu/kernels/window_runs.h"
#include "cpu/simd/moments.h"
#include "cpu/simd/search.h"

namespace netc::cpu {

KernelPtr make_width_reduction(op::Reduction method, const Layout& input, const Machine& machine) {
  const bool takes_mean = method == op::Reduction::kMean;
  constexpr Index kPartChannels = 256;
  const Traits traits{.name = method == op::Reduction::kMax ? "largest" : "sum",
                      .cycles = static_cast<double>(input.pixels() * machine.vectors(input.channels)),
                      .parts = ceil_div(input.channels, kPartChannels)};
  return kernel_of(traits, [=](std::span<const Image> inputs, const Image& to, const Tile& tile, float*) {
    const Image& from = inputs[0];
    const Range channels{tile.parts.begin * kPartChannels, std::min(tile.parts.end * kPartChannels, from.channels)};
    if (method == op::Reduction::kMax) {
      return for_each_row(tile, [&](Index image, Index y) {
        simd::largest_in_each_column({from.at(image, y) + channels.begin, from.pixel_stride},
                                     to.at(image, y) + channels.begin, {from.width, channels.size()});
      });
    }
    for (Index image = tile.images.begin; image < tile.images.end; ++image) {
      simd::reduce_windows({.method = takes_mean ? simd::WindowMethod::kMean : simd::WindowMethod::kAverage,
                            .pixels = tile.rows.size(),
                            .channels = channels.size(),
                            .input = from.at(image, tile.rows.begin) + channels.begin,
                            .input_step = from.row_stride,
                            .tap_rows = 1,
                            .tap_columns = from.width,
                            .tap_column_stride = from.pixel_stride,
                            .output = to.at(image, tile.rows.begin) + channels.begin,
                            .output_step = to.row_stride,
                            .divisor = takes_mean ? static_cast<float>(from.width) : 1});
    }
  });
}

KernelPtr make_row_moments(const Layout& input, const Machine& machine) {
  const Traits traits{"moments", 2 * static_cast<double>(input.pixels() * machine.vectors(input.channels))};
  return kernel_of(traits, [](std::span<const Image> inputs, const Image& to, const Tile& tile, float*) {
    const Image& from = inputs[0];
    for_each_row(tile, [&](Index image, Index y) {
      simd::column_moments({from.at(image, y), from.pixel_stride}, {from.width, from.channels}, to.at(image, y, 0),
                           to.at(image, y, 1));
    });
  });
}

KernelPtr make_image_moments(float epsilon, Index width, const Layout& input) {
  const Traits traits{.name = "moments",
                      .cycles = 2 * static_cast<double>(input.pixels() * input.channels),
                      .rows = {.taps = input.height, .stride = 0}};
  return kernel_of(
      traits,
      [=](std::span<const Image> inputs, const Image& to, const Tile& tile, float* scratch) {
        const Image& from = inputs[0];
        const Index channels = from.channels;
        float* within_rows = scratch + channels;
        for_each_row(tile, [&](Index image, Index /*y*/) {
          simd::column_moments({from.at(image, 0, 1), from.row_stride}, {from.height, channels}, within_rows, scratch);
          simd::column_moments({from.at(image, 0, 0), from.row_stride}, {from.height, channels}, to.at(image, 0, 0),
                               scratch);
          for (Index c = 0; c < channels; ++c) {
            const float variance =
                within_rows[c] / static_cast<float>(width) + scratch[c] / static_cast<float>(from.height);
            to.at(image, 0, 1)[c] = 1 / std::sqrt(variance + epsilon);
          }
        });
      },
      2 * input.channels);
}

KernelPtr make_top_k(Index k, bool lower_first, const Layout& input, const Machine& machine) {
  constexpr Index kPartPixels = 64;
  const Index part_pixels = std::min(kPartPixels, input.width);
  const bool transposes = input.pixel_stride != 1 && input.width != 1;
  const auto rank = [=](std::span<const Image> inputs, const Image& to, const Tile& tile, float* scratch) {
    const Image& from = inputs[0];
    const simd::Destination block{scratch, part_pixels};
    for_each_row(tile, [&](Index image, Index y) {
      for (Index part = tile.parts.begin; part < tile.parts.end; ++part) {
        const Index x = part * part_pixels;
        const simd::Extent extent{from.channels, std::min(part_pixels, from.width - x)};
        const simd::Source planes{from.at(image, y, x), from.channel_stride, from.pixel_stride};
        if (transposes) simd::copy_plane(planes, block, extent);
        const simd::Destination best{to.at(image, y, x), to.channel_stride};
        simd::rank_each_column(transposes ? block : planes, extent, k, lower_first, best,
                               {best.row(k), best.row_stride});
      }
    });
  };
  const Index vectors = input.images * input.height * machine.vectors(input.width) * input.channels;
  const Traits traits{.name = fmt::format("top {}", k),
                      .cycles = 4 * static_cast<double>(k * vectors),
                      .parts = ceil_div(input.width, kPartPixels)};
  return kernel_of(traits, rank, transposes ? part_pixels * input.channels : 0);
}

KernelPtr make_masked_pool(WindowAxis y, WindowAxis x, const Layout& input, const Layout& output,
                           const Machine& machine) {
  const auto vectors = static_cast<double>(output.pixels() * machine.vectors(input.channels));
  const Traits traits{.name = fmt::format("masked max pool {}x{}", y.taps, x.taps),
                      .cycles = vectors * (2 * static_cast<double>(y.taps) * static_cast<double>(x.taps) + 4),
                      .rows = y};
  const WindowRuns runs(y, x, input.width, output.width);
  return kernel_of(traits, [=](std::span<const Image> inputs, const Image& to, const Tile& tile, float*) {
    const Image& from = inputs[0];
    simd::WindowRun run;
    for_each_row(tile, [&](Index image, Index row) {
      runs.for_each(from, to, image, row, run, [&](Index column, Range rows, Range columns) {
        run.channels = from.channels;
        const Index first = (y.first(row) + rows.begin) * from.width + x.first(column) + columns.begin;
        simd::locate_maxima(run, {first, x.stride, from.width}, to.channels - from.channels);
      });
    });
  });
}

}  // namespace netc::cpu
