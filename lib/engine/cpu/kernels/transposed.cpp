#include "cpu/kernels/transposed.h"

#include <fmt/core.h>

#include "cpu/simd/plane.h"
#include "planning/phases.h"

namespace netc::cpu {

// One depthwise kernel for each phase, which writes its pixels straight between those of the others.
KernelPtr make_transposed_depthwise(const Convolution& conv, Resources& resources) {
  struct Phase {
    Index first_row;
    Index offset;
    Layout layout;
    std::shared_ptr<const Kernel> kernel;
  };
  std::vector<Phase> phases;
  Traits traits{.name = fmt::format("transposed depthwise {}x{}", conv.y.taps, conv.x.taps),
                .rows = {.taps = conv.input.height, .stride = 0}};
  const Index row_phases = conv.y.stride;
  for (Index y = 0; y < std::min(row_phases, conv.output.height); ++y) {
    for (Index x = 0; x < std::min(conv.x.stride, conv.output.width); ++x) {
      const StridePhase down = phase_of(conv.y, conv.output.height, y);
      const StridePhase across = phase_of(conv.x, conv.output.width, x);
      Convolution part = phase_convolution(conv, down, across, resources.weights);
      part.output.height = down.outputs;
      part.output.width = across.outputs;
      part.output.row_stride *= row_phases;
      part.output.pixel_stride *= conv.x.stride;
      phases.push_back({y, conv.output.offset(0, y, x), part.output, make_depthwise_convolution(part, resources)});
      traits.cycles += phases.back().kernel->traits().cycles;
    }
  }
  return kernel_of(traits, [=](std::span<const Image> inputs, const Image& to, const Tile& tile, float*) {
    for (const Phase& phase : phases) {
      const auto own_row = [&](Index y) { return ceil_div(std::max<Index>(y - phase.first_row, 0), row_phases); };
      const Range rows{own_row(tile.rows.begin), own_row(tile.rows.end)};
      if (rows.size() == 0) continue;
      phase.kernel->run(inputs, {phase.layout, to.data, to.origin - phase.offset}, {tile.images, rows, {0, 1}},
                        Scratch(nullptr));
    }
  });
}

KernelPtr make_depth_to_space(WindowAxis y, WindowAxis x, const Layout& input, const Layout& destination,
                              const Machine& machine) {
  const bool is_dense = destination.pixel_stride == destination.channels;
  const Index pieces = is_dense ? input.pixels() * y.stride * machine.vectors(x.stride * destination.channels)
                                : destination.pixels() * machine.vectors(destination.channels);
  // The input pixels whose columns all lie inside.
  const Index first_whole = std::min(ceil_div(x.pad, x.stride), input.width);
  const Range whole{first_whole, std::max(first_whole, (destination.width + x.pad) / x.stride)};
  const Traits traits{.name = "depth to space",
                      .cycles = 2 * static_cast<double>(pieces),
                      .rows = {.taps = y.pad > 0 ? 2 : 1},
                      .enlarges = y.stride};
  return kernel_of(traits, [=](std::span<const Image> inputs, const Image& to, const Tile& tile, float*) {
    const Image& from = inputs[0];
    for_each_row(tile, [&](Index image, Index row) {
      const float* phases =
          from.at(image, (row + y.pad) / y.stride) + (row + y.pad) % y.stride * x.stride * to.channels;
      const auto spread = [&](Range pixels, Range columns) {
        if (pixels.size() == 0) return;
        const Index together = is_dense ? columns.size() : 1;
        for (Index column = columns.begin; column < columns.end; column += together) {
          simd::copy_plane({phases + pixels.begin * from.pixel_stride + column * to.channels, from.pixel_stride},
                           {to.at(image, row, x.first(pixels.begin) + column), x.stride * to.pixel_stride},
                           {pixels.size(), together * to.channels});
        }
      };
      for (Index i = 0; i < whole.begin; ++i) spread({i, i + 1}, x.taps_inside(i, to.width));
      spread(whole, {0, x.stride});
      for (Index i = whole.end; i < from.width; ++i) spread({i, i + 1}, x.taps_inside(i, to.width));
    });
  });
}

}  // namespace netc::cpu
