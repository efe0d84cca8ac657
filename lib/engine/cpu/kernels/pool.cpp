#include <fmt/core.h>

#include "cpu/kernels/spatial.h"
#include "cpu/kernels/window_runs.h"

namespace netc::cpu {

KernelPtr make_pool(op::Pooling method, WindowAxis y, WindowAxis x, Range rows, Range columns, const Layout& input,
                    const Layout& output, const Machine& machine) {
  const bool is_max = method == op::Pooling::kMax;
  const Index vectors = output.pixels() * machine.vectors(output.channels);
  const Traits traits{
      .name = fmt::format("{} pool {}x{}", is_max ? "max" : "average", y.taps, x.taps),
      .cycles = static_cast<double>(vectors) * (0.7 * static_cast<double>(y.taps) * static_cast<double>(x.taps) + 1),
      .rows = y};
  const bool slides = is_max && (machine.fills_cache_lines() || x.stride == 1) && y.taps == 3 && x.taps == 3 &&
                      y.stride == x.stride && x.stride <= 2 && y.pad < y.taps &&
                      y.first(output.height - 1) < input.height;
  if (slides) {
    return kernel_of(traits, [=](std::span<const Image> inputs, const Image& to, const Tile& tile, float*) {
      const Image& from = inputs[0];
      const Range read = y.inputs(tile.rows, from.height);
      for (Index image = tile.images.begin; image < tile.images.end; ++image) {
        simd::max_pool_rows({.channels = to.channels,
                             .stride = x.stride,
                             .input = from.at(image, read.begin),
                             .input_height = read.size(),
                             .input_width = from.width,
                             .input_row_stride = from.row_stride,
                             .input_step = from.pixel_stride,
                             .first_row = y.first(tile.rows.begin) - read.begin,
                             .first_column = x.first(0),
                             .output = to.at(image, tile.rows.begin),
                             .output_height = tile.rows.size(),
                             .output_width = to.width,
                             .output_row_stride = to.row_stride,
                             .output_step = to.pixel_stride});
      }
    });
  }
  const WindowRuns runs(y, x, input.width, output.width);
  return kernel_of(traits, [=](std::span<const Image> inputs, const Image& to, const Tile& tile, float*) {
    const Image& from = inputs[0];
    simd::WindowRun run{.method = is_max ? simd::WindowMethod::kMax : simd::WindowMethod::kAverage};
    for_each_row(tile, [&](Index image, Index row) {
      runs.for_each(from, to, image, row, run, [&](Index column, Range /*rows*/, Range /*columns*/) {
        run.divisor = static_cast<float>(counted_taps(y, row, rows) * counted_taps(x, column, columns));
        simd::reduce_windows(run);
      });
    });
  });
}

}  // namespace netc::cpu
