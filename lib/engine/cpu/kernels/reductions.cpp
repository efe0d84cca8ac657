#include "cpu/kernels/reductions.h"

#include <fmt/core.h>

#include "cpu/kernels/window_runs.h"
#include "cpu/simd/search.h"

namespace netc::cpu {
namespace {

// The positions, of `size`, that these parts of `length` each cover.
Range covered(Range parts, Index length, Index size) {
  return {parts.begin * length, std::min(parts.end * length, size)};
}

class WidthSum : public Kernel {
 public:
  WidthSum(bool takes_mean, const Layout& input, const Machine& machine) : takes_mean_(takes_mean) {
    traits_ = {.name = "sum",
               .cycles = static_cast<double>(input.pixels() * machine.vectors(input.channels)),
               .parts = ceil_div(input.channels, kPartChannels)};
  }

  void run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch /*scratch*/) const override {
    const Image& input = inputs[0];
    const Range channels = covered(tile.parts, kPartChannels, input.channels);
    for (Index image = tile.images.begin; image < tile.images.end; ++image) {
      simd::reduce_windows({.method = takes_mean_ ? simd::WindowMethod::kMean : simd::WindowMethod::kAverage,
                            .pixels = tile.rows.size(),
                            .channels = channels.size(),
                            .input = input.at(image, tile.rows.begin) + channels.begin,
                            .input_step = input.row_stride,
                            .tap_rows = 1,
                            .tap_columns = input.width,
                            .tap_column_stride = input.pixel_stride,
                            .output = output.at(image, tile.rows.begin) + channels.begin,
                            .output_step = output.row_stride,
                            .divisor = takes_mean_ ? static_cast<float>(input.width) : 1});
    }
  }

 private:
  static constexpr Index kPartChannels = 256;

  bool takes_mean_;
};

class TopK : public Kernel {
 public:
  TopK(Index k, const Layout& input, const Machine& machine)
      : k_(k),
        block_pixels_(std::min(kPartPixels, input.width)),
        block_floats_(input.pixel_stride == 1 || input.width == 1 ? 0 : block_pixels_ * input.channels) {
    const Index vectors = input.images * input.height * machine.vectors(input.width) * input.channels;
    traits_ = {.name = fmt::format("top {}", k),
               .cycles = 4 * static_cast<double>(k * vectors),
               .parts = ceil_div(input.width, kPartPixels)};
  }

  Index prepare(Index /*images*/, Index /*rows*/) override { return Scratch::bytes<float>(block_floats_); }

  void run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch scratch) const override {
    const Image& input = inputs[0];
    const simd::Destination block{scratch.take<float>(block_floats_), block_pixels_};
    for_each_row(tile, [&](Index image, Index y) {
      for (Index part = tile.parts.begin; part < tile.parts.end; ++part) {
        const Range pixels = covered({part, part + 1}, kPartPixels, input.width);
        const simd::Extent extent{input.channels, pixels.size()};
        const simd::Source planes{input.at(image, y, pixels.begin), input.channel_stride, input.pixel_stride};
        if (block_floats_ > 0) simd::copy_plane(planes, block, extent);
        const simd::Destination best{output.at(image, y, pixels.begin), output.channel_stride};
        simd::rank_each_column(block_floats_ > 0 ? block : planes, extent, k_, best, {best.row(k_), best.row_stride});
      }
    });
  }

 private:
  static constexpr Index kPartPixels = 64;

  Index k_;
  Index block_pixels_;
  Index block_floats_;  // 0 if the input's pixels are contiguous already.
};

class MaskedPool : public Kernel {
 public:
  MaskedPool(WindowAxis y, WindowAxis x, const Layout& input, const Layout& output, const Machine& machine)
      : y_(y), x_(x), runs_(y, x, input.width, output.width) {
    const auto vectors = static_cast<double>(output.pixels() * machine.vectors(input.channels));
    traits_ = {.name = fmt::format("masked max pool {}x{}", y.taps, x.taps),
               .cycles = vectors * (2 * static_cast<double>(y.taps) * static_cast<double>(x.taps) + 4),
               .rows = y};
  }

  void run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch /*scratch*/) const override {
    const Image& input = inputs[0];
    simd::WindowRun run;
    for_each_row(tile, [&](Index image, Index y) {
      runs_.for_each(input, output, image, y, run, [&](Index x, Range rows, Range columns) {
        run.channels = input.channels;
        const Index first = (y_.first(y) + rows.begin) * input.width + x_.first(x) + columns.begin;
        simd::locate_maxima(run, {first, x_.stride, input.width}, output.channels - input.channels);
      });
    });
  }

 private:
  WindowAxis y_;
  WindowAxis x_;
  WindowRuns runs_;
};

}  // namespace

KernelPtr make_width_sum(bool takes_mean, const Layout& input, const Machine& machine) {
  return std::make_unique<WidthSum>(takes_mean, input, machine);
}

KernelPtr make_top_k(Index k, const Layout& input, const Machine& machine) {
  return std::make_unique<TopK>(k, input, machine);
}

KernelPtr make_masked_pool(WindowAxis y, WindowAxis x, const Layout& input, const Layout& output,
                           const Machine& machine) {
  return std::make_unique<MaskedPool>(y, x, input, output, machine);
}

}  // namespace netc::cpu
