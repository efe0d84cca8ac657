#include <fmt/core.h>

#include "cpu/kernels/spatial.h"
#include "cpu/kernels/window_runs.h"

namespace netc::cpu {
namespace {

class Pool : public Kernel {
 public:
  Pool(op::Pooling method, WindowAxis y, WindowAxis x, const Layout& input, const Layout& output,
       const Machine& machine)
      : is_max_(method == op::Pooling::kMax), y_(y), x_(x), runs_(y, x, input.width, output.width) {
    slides_ = is_max_ && (machine.fills_cache_lines() || x.stride == 1) && y.taps == 3 && x.taps == 3 &&
              y.stride == x.stride && x.stride <= 2 && y.pad < y.taps && y.first(output.height - 1) < input.height;
    const Index vectors = output.pixels() * machine.vectors(output.channels);
    traits_ = {
        .name = fmt::format("{} pool {}x{}", is_max_ ? "max" : "average", y.taps, x.taps),
        .cycles = static_cast<double>(vectors) * (0.7 * static_cast<double>(y.taps) * static_cast<double>(x.taps) + 1),
        .rows = y};
  }

  void run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch /*scratch*/) const override {
    const Image& input = inputs[0];
    if (slides_) {
      const Range rows = y_.inputs(tile.rows, input.height);
      for (Index image = tile.images.begin; image < tile.images.end; ++image) {
        simd::max_pool_rows({.channels = output.channels,
                             .stride = x_.stride,
                             .input = input.at(image, rows.begin),
                             .input_height = rows.size(),
                             .input_width = input.width,
                             .input_row_stride = input.row_stride,
                             .input_step = input.pixel_stride,
                             .first_row = y_.first(tile.rows.begin) - rows.begin,
                             .first_column = x_.first(0),
                             .output = output.at(image, tile.rows.begin),
                             .output_height = tile.rows.size(),
                             .output_width = output.width,
                             .output_row_stride = output.row_stride,
                             .output_step = output.pixel_stride});
      }
      return;
    }
    simd::WindowRun run{.method = is_max_ ? simd::WindowMethod::kMax : simd::WindowMethod::kAverage};
    for_each_row(tile, [&](Index image, Index y) {
      runs_.for_each(input, output, image, y, run, [&](Index x, Range /*rows*/, Range /*columns*/) {
        run.divisor = static_cast<float>(counted_taps(y_, y, input.height) * counted_taps(x_, x, input.width));
        simd::reduce_windows(run);
      });
    });
  }

 private:
  bool is_max_;
  bool slides_ = false;
  WindowAxis y_;
  WindowAxis x_;
  WindowRuns runs_;
};

}  // namespace

KernelPtr make_pool(op::Pooling method, WindowAxis y, WindowAxis x, const Layout& input, const Layout& output,
                    const Machine& machine) {
  return std::make_unique<Pool>(method, y, x, input, output, machine);
}

}  // namespace netc::cpu
