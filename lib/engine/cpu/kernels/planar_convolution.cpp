#include <fmt/core.h>

#include "cpu/kernels/panels.h"
#include "cpu/simd/product.h"

namespace netc::cpu {

// Slides along the rows of a few planes, as a net's first layer finds them, and needs no padded copy.
KernelPtr make_planar_convolution(const Convolution& conv, Resources& resources) {
  const std::vector<Panel> panels = cut_into_panels(conv, 1, resources.machine);
  const Tensor weights =
      resources.weights.get(conv.weights, "planar", [&] { return pack_panels(conv, panels, resources.team); });
  const Index channels = conv.input.channels;
  std::vector<simd::PlanarProduct::Line> lines;
  for (Index y = 0; y < conv.y.taps; ++y) {
    for (Index c = 0; c < channels; ++c) {
      lines.push_back({conv.input.offset(0, y * conv.y.dilation, 0) + c * conv.input.channel_stride,
                       (y * conv.x.taps * channels + c) * panels[0].width});
    }
  }
  const Estimate estimate = estimate_planar(conv, resources.machine).value_or(Estimate{});
  const Traits traits{.name = fmt::format("planar {}x{}", conv.y.taps, conv.x.taps),
                      .cycles = estimate.cycles,
                      .weight_bytes = estimate.weight_bytes,
                      .rows = conv.y};
  return kernel_of(traits, [=](std::span<const Image> inputs, const Image& to, const Tile& tile, float*) {
    const Image& from = inputs[0];
    simd::PlanarProduct product{.input = from.data,
                                .input_width = from.width,
                                .ahead = 2 * conv.y.stride * from.row_stride,
                                .pad = conv.x.pad,
                                .stride = conv.x.stride,
                                .pixels = to.width,
                                .tap_stride = channels * panels[0].width};
    for_each_row(tile, [&](Index image, Index y) {
      const Range taps = conv.y.taps_inside(y, from.height);
      product.origin = from.offset(image, conv.y.first(y), 0) - from.origin;
      product.lines = std::span(lines).subspan(taps.begin * channels, taps.size() * channels);
      for (const Panel& panel : panels) {
        product.weights = weights.data() + conv.taps() * channels * panel.start;
        simd::multiply_planar(product, {.columns = panel.columns,
                                        .start = conv.post_ops.bias.data() + panel.first,
                                        .output = to.at(image, y) + panel.first,
                                        .output_stride = to.pixel_stride,
                                        .activation = activation_of(conv.post_ops, panel.first)});
      }
    });
  });
}

std::optional<Estimate> estimate_planar(const Convolution& conv, const Machine& machine) {
  const WindowAxis& x = conv.x;
  if (conv.groups > 1 || conv.post_ops.residual || conv.input.pixel_stride != 1 || x.taps != simd::kPlanarTaps ||
      x.dilation > 1 || x.stride > 2 || x.pad < 0 || x.pad > 1 || conv.output.width < simd::kLeastPlanarPixels ||
      x.first(conv.output.width - 1) + x.taps > conv.input.width + 1) {
    return {};
  }
  const Index depth = conv.taps() * conv.input.channels;
  const Index vectors = machine.vectors(conv.output.channels);
  const Index finish_depth = vectors <= (machine.fills_cache_lines() ? 2 : 1)
                                 ? 2
                                 : 6;  // Each vector of channels is a pass over the output's row.
  return Estimate{static_cast<double>(conv.output.pixels() * vectors) * static_cast<double>(depth + finish_depth) / 2,
                  depth * vectors * machine.lanes * kFloatBytes};
}

}  // namespace netc::cpu
