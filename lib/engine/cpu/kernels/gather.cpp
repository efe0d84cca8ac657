#include <algorithm>

#include "cpu/kernels/spatial.h"

namespace netc::cpu {

KernelPtr make_gather(const Shape& rows, const Layout& input, const Layout& output, const Machine& machine) {
  const Traits traits{.name = "gather",
                      .cycles = 2 * static_cast<double>(output.pixels() * machine.vectors(output.channels)),
                      .rows = {.taps = input.height, .stride = 0}};
  return kernel_of(traits, [rows](std::span<const Image> inputs, const Image& to, const Tile& tile, float*) {
    const Index length = to.channels;
    const std::span<const Index> own = std::span(rows).subspan(tile.rows.begin, tile.rows.size());
    for (Index image = tile.images.begin; image < tile.images.end; ++image) {
      const float* from = inputs[0].at(image, 0);
      float* next = to.at(image, tile.rows.begin);
      if (length == 1) {
        std::ranges::transform(own, next, [from](Index row) { return from[row]; });
      } else {
        for (const Index row : own) next = std::copy_n(from + row * length, length, next);
      }
    }
  });
}

}  // namespace netc::cpu
