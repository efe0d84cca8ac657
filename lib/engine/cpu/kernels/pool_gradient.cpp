#include <fmt/core.h>

#include <vector>

#include "cpu/kernels/spatial.h"
#include "cpu/simd/gradient.h"

namespace netc::cpu {
namespace {

// One axis of a pooling, as its input sees it.
struct Coverage {
  Coverage(const WindowAxis& reach, Index size, Index outputs) {
    for (Index at = 0; at < size; ++at) {
      const Index end = std::min((at + reach.pad) / reach.stride + 1, outputs);
      windows.push_back(
          {std::min(ceil_div(std::max<Index>(at + reach.pad - reach.taps + 1, 0), reach.stride), end), end});
    }
    for (Index output = 0; output < outputs; ++output)
      shares.push_back(1 / static_cast<float>(std::max<Index>(counted_taps(reach, output, size), 1)));
  }

  std::vector<Range> windows;  // That hold each position.
  std::vector<float> shares;   // Of each window's average.
};

// Each pixel gathers from the windows that hold it, so threads never write to the same place.
class PoolGradient : public Kernel {
 public:
  PoolGradient(op::Pooling method, WindowAxis y, WindowAxis x, const Layout& input, const Layout& output,
               const Machine& machine)
      : down_(y, output.height, input.height), across_(x, output.width, input.width) {
    const Index windows = ceil_div(y.taps, y.stride) * ceil_div(x.taps, x.stride);
    traits_ = {
        .name = fmt::format("{} pool gradient {}x{}", method == op::Pooling::kMax ? "max" : "average", y.taps, x.taps),
        .cycles =
            static_cast<double>(output.pixels() * machine.vectors(output.channels)) * static_cast<double>(2 + windows),
        .rows = {.taps = input.height, .stride = 0}};
  }

  void run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch /*scratch*/) const override {
    for_each_row(tile, [&](Index image, Index y) {
      const Range rows = down_.windows[y];
      const auto windows_of = [&](const Image& input) {
        return simd::Patch<const float>{input.at(image, rows.size() > 0 ? rows.begin : 0), input.row_stride,
                                        input.pixel_stride};
      };
      simd::gather_windows({.channels = output.channels,
                            .gradient = windows_of(inputs[0]),
                            .mask = inputs.size() > 1 ? windows_of(inputs[1]) : simd::Patch<const float>(),
                            .columns = across_.windows,
                            .row_shares = std::span(down_.shares).subspan(rows.begin, rows.size()),
                            .column_shares = across_.shares.data(),
                            .first_position = y * output.width,
                            .output = {output.at(image, y), output.pixel_stride}});
    });
  }

 private:
  Coverage down_;
  Coverage across_;
};

}  // namespace

KernelPtr make_pool_gradient(op::Pooling method, WindowAxis y, WindowAxis x, const Layout& input, const Layout& output,
                             const Machine& machine) {
  return std::make_unique<PoolGradient>(method, y, x, input, output, machine);
}

}  // namespace netc::cpu
