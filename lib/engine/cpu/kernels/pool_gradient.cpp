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

}  // namespace

// Each pixel gathers from the windows that hold it, so threads never write to the same place.
KernelPtr make_pool_gradient(op::Pooling method, WindowAxis y, WindowAxis x, const Layout& input, const Layout& output,
                             const Machine& machine) {
  const Index windows = ceil_div(y.taps, y.stride) * ceil_div(x.taps, x.stride);
  const Traits traits{
      .name = fmt::format("{} pool gradient {}x{}", method == op::Pooling::kMax ? "max" : "average", y.taps, x.taps),
      .cycles =
          static_cast<double>(output.pixels() * machine.vectors(output.channels)) * static_cast<double>(2 + windows),
      .rows = {.taps = input.height, .stride = 0}};
  const Coverage down(y, output.height, input.height);
  const Coverage across(x, output.width, input.width);
  return kernel_of(traits, [=](std::span<const Image> inputs, const Image& to, const Tile& tile, float*) {
    for_each_row(tile, [&](Index image, Index row) {
      const Range rows = down.windows[row];
      const auto windows_of = [&](const Image& from) {
        return simd::Patch<const float>{from.at(image, rows.size() > 0 ? rows.begin : 0), from.row_stride,
                                        from.pixel_stride};
      };
      simd::gather_windows({.channels = to.channels,
                            .gradient = windows_of(inputs[0]),
                            .mask = inputs.size() > 1 ? windows_of(inputs[1]) : simd::Patch<const float>(),
                            .columns = across.windows,
                            .row_shares = std::span(down.shares).subspan(rows.begin, rows.size()),
                            .column_shares = across.shares.data(),
                            .first_position = row * to.width,
                            .output = {to.at(image, row), to.pixel_stride}});
    });
  });
}

}  // namespace netc::cpu
