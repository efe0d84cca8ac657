#include <array>
#include <utility>
#include <vector>

#include "cpu/kernels/spatial.h"
#include "cpu/simd/plane.h"

namespace netc::cpu {

KernelPtr make_resize(const op::Resize& op, const Layout& input, const Layout& output, const Machine& machine) {
  const std::vector<simd::Sample> rows = reference::resize_samples(op, 0, input.height, output.height);
  const std::vector<simd::Sample> columns = reference::resize_samples(op, 1, input.width, output.width);
  // Rows are resampled first, and kept for the next output row, which when enlarging mostly blends the same two.
  const Index step = output.pixel_stride == output.channels ? output.channels : machine.whole_vectors(output.channels);
  const Index row_floats = machine.whole_vectors(output.width * step);
  const auto resize = [=](std::span<const Image> inputs, const Image& to, const Tile& tile, float* scratch) {
    const Image& from = inputs[0];
    std::array<const float*, 2> kept{};
    for_each_row(tile, [&](Index image, Index y) {
      const auto resampled = [&](Index row) {
        const simd::Destination place{scratch + row % 2 * row_floats, step};
        const float* source = from.at(image, row);
        if (std::exchange(kept[row % 2], source) != source)
          simd::resample({source, from.pixel_stride}, columns, place, from.channels);
        return place;
      };
      const simd::Destination result{to.at(image, y), to.pixel_stride};
      const auto [low, high, share] = rows[y];
      if (share == 0 && y > tile.rows.begin && rows[y - 1].low == low && rows[y - 1].share == 0)
        return simd::copy_plane({to.at(image, y - 1), to.pixel_stride}, result, {to.width, to.channels});
      if (share == 0) return simd::resample({from.at(image, low), from.pixel_stride}, columns, result, from.channels);
      simd::blend(resampled(low), resampled(high), share, result, {to.width, to.channels});
    });
  };
  const Traits traits{.name = op.sampling == op::Sampling::kNearest ? "nearest resize" : "bilinear resize",
                      .cycles = static_cast<double>(output.pixels() * (2 + 2 * machine.vectors(output.channels))),
                      .rows = {.taps = input.height, .stride = 0}};
  return kernel_of(traits, resize, op.sampling == op::Sampling::kNearest ? 0 : 2 * row_floats);
}

}  // namespace netc::cpu
