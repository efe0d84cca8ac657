#include <vector>

#include "cpu/kernels/spatial.h"
#include "cpu/simd/plane.h"

namespace netc::cpu {

KernelPtr make_resize(const op::Resize& op, const Layout& input, const Layout& output, const Machine& machine) {
  const std::vector<simd::Sample> rows = reference::resize_samples(op, 0, input.height, output.height);
  const std::vector<simd::Sample> columns = reference::resize_samples(op, 1, input.width, output.width);
  const auto resize = [=](std::span<const Image> inputs, const Image& to, const Tile& tile, float* scratch) {
    const Image& from = inputs[0];
    const simd::Destination blended{scratch, from.channels};
    for_each_row(tile, [&](Index image, Index y) {
      simd::Source row{from.at(image, rows[y].low), from.pixel_stride};
      if (rows[y].share != 0) {
        simd::blend(row, {from.at(image, rows[y].high), from.pixel_stride}, rows[y].share, blended,
                    {from.width, from.channels});
        row = blended;
      }
      simd::resample(row, columns, {to.at(image, y), to.pixel_stride}, from.channels);
    });
  };
  const Traits traits{.name = op.sampling == op::Sampling::kNearest ? "nearest resize" : "bilinear resize",
                      .cycles = static_cast<double>(output.pixels() * (2 + 2 * machine.vectors(output.channels))),
                      .rows = {.taps = input.height, .stride = 0}};
  return kernel_of(traits, resize, input.width * input.channels);
}

}  // namespace netc::cpu
