#include <fmt/core.h>

#include "cpu/kernels/panels.h"
#include "cpu/simd/product.h"

namespace netc::cpu {
namespace {

// Where each value of a window lies, in the order of the weights.
std::vector<Index> window_offsets(const Convolution& conv) {
  std::vector<Index> offsets;
  for (Index plane = 0; plane < conv.input.channels; plane += conv.x.stride) {
    for (Index tap = 0; tap < conv.taps(); ++tap) {
      const Index x = tap % conv.x.taps * conv.x.dilation;
      offsets.push_back((plane + x % conv.x.stride) * conv.input.channel_stride +
                        conv.input.offset(0, tap / conv.x.taps * conv.y.dilation, x / conv.x.stride));
    }
  }
  return offsets;
}

Estimate estimate_for_depth(const Layout& output, Index depth, const Machine& machine) {
  constexpr Index kFinishDepth = 2;
  constexpr Index kLeastOutputs = 3;  // Fewer take as long, since they wait for their loads.
  constexpr double kRowCycles = 60;
  const Index sums = machine.vectors(output.width) * std::max(output.channels, kLeastOutputs);
  return {static_cast<double>(output.images * output.height) *
              (0.55 * static_cast<double>(sums * (depth + kFinishDepth)) + kRowCycles),
          depth * output.channels * kFloatBytes};
}

}  // namespace

// Vectors run along the pixels, so no lane is idle however few the outputs are.
KernelPtr make_pixel_convolution(const Convolution& conv, Resources& resources) {
  const Index outputs = conv.output.channels;
  const std::vector<Index> taps = window_offsets(conv);
  const Index depth = std::ssize(taps);
  const Estimate estimate = estimate_for_depth(conv.output, depth, resources.machine);
  const Traits traits{.name = fmt::format("across pixels {}x{}", conv.y.taps, conv.x.taps),
                      .cycles = estimate.cycles,
                      .weight_bytes = estimate.weight_bytes,
                      .rows = conv.y};
  const Tensor weights = resources.weights.get(conv.weights, "across pixels", [&] {
    Tensor packed = Tensor::uninitialized({depth, outputs});
    pack_panel({.input = {.channels = depth}, .output = conv.output, .weights = conv.weights},
               {.columns = outputs, .width = outputs}, {0, depth}, packed.writable().data());
    return packed;
  });
  return kernel_of(traits, [=](std::span<const Image> inputs, const Image& to, const Tile& tile, float*) {
    for_each_row(tile, [&](Index image, Index y) {
      simd::multiply_pixels({.input = inputs[0].at(image, y * conv.y.stride),
                             .taps = taps,
                             .pixels = to.width,
                             .weights = weights.data(),
                             .channels = outputs,
                             .bias = conv.post_ops.bias.data(),
                             .activation = activation_of(conv.post_ops),
                             .output = to.at(image, y),
                             .plane_stride = to.channel_stride});
    });
  });
}

std::optional<Estimate> estimate_pixel_convolution(const Convolution& conv, const Machine& machine) {
  constexpr Index kMostOutputs = 12;
  if (conv.groups > 1 || conv.post_ops.residual || conv.output.channels > kMostOutputs ||
      conv.output.width < machine.lanes || conv.x.stride > conv.x.taps) {
    return {};
  }
  return estimate_for_depth(conv.output, conv.taps() * conv.input.channels, machine);
}

}  // namespace netc::cpu
