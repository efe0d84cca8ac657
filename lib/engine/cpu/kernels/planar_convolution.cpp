#include <fmt/core.h>

#include "cpu/kernels/panels.h"
#include "cpu/simd/product.h"

namespace netc::cpu {
namespace {

// Slides along the rows of a few planes, as a net's first layer finds them, and needs no padded copy.
class PlanarConvolution : public Kernel {
 public:
  PlanarConvolution(Convolution convolution, Resources& resources)
      : conv_(std::move(convolution)), panels_(cut_into_panels(conv_, 1, resources.machine)) {
    weights_ =
        resources.weights.get(conv_.weights, "planar", [&] { return pack_panels(conv_, panels_, resources.team); });
    const Index channels = conv_.input.channels;
    for (Index y = 0; y < conv_.y.taps; ++y) {
      for (Index c = 0; c < channels; ++c) {
        lines_.push_back({conv_.input.offset(0, y * conv_.y.dilation, 0) + c * conv_.input.channel_stride,
                          (y * conv_.x.taps * channels + c) * panels_[0].width});
      }
    }
    const Estimate estimate = estimate_planar(conv_, resources.machine).value_or(Estimate{});
    traits_ = {.name = fmt::format("planar {}x{}", conv_.y.taps, conv_.x.taps),
               .cycles = estimate.cycles,
               .weight_bytes = estimate.weight_bytes,
               .rows = conv_.y};
  }

  void run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch /*scratch*/) const override {
    const Image& input = inputs[0];
    simd::PlanarProduct product{.input_width = input.width,
                                .ahead = 2 * conv_.y.stride * input.row_stride,
                                .pad = conv_.x.pad,
                                .stride = conv_.x.stride,
                                .pixels = output.width,
                                .tap_stride = input.channels * panels_[0].width};
    for_each_row(tile, [&](Index image, Index y) {
      const Range taps = conv_.y.taps_inside(y, input.height);
      product.input = input.data;
      product.origin = input.offset(image, conv_.y.first(y), 0) - input.origin;
      product.lines = std::span(lines_).subspan(taps.begin * input.channels, taps.size() * input.channels);
      for (const Panel& panel : panels_) {
        product.weights = weights_.data() + conv_.taps() * input.channels * panel.start;
        simd::multiply(product, {.columns = panel.columns,
                                 .start = conv_.post_ops.bias.data() + panel.first,
                                 .output = output.at(image, y) + panel.first,
                                 .output_stride = output.pixel_stride,
                                 .activation = activation_of(conv_.post_ops).from_channel(panel.first)});
      }
    });
  }

 private:
  Convolution conv_;
  std::vector<Panel> panels_;
  std::vector<simd::PlanarProduct::Line> lines_;
  Tensor weights_;
};

}  // namespace

KernelPtr make_planar_convolution(Convolution conv, Resources& resources) {
  return std::make_unique<PlanarConvolution>(std::move(conv), resources);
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
