#include "cpu/kernels/direct_patches.h"

#include <fmt/core.h>

#include "cpu/kernels/winograd_method.h"
#include "cpu/simd/plane.h"
#include "cpu/simd/product.h"

namespace netc::cpu {

DirectPatches::DirectPatches(const Convolution& conv, const std::vector<Panel>& panels, Index side, WeightCache<> cache)
    : conv_(conv), panels_(panels), side_(side), span_(side + conv.y.taps - 1), cache_(std::move(cache)) {}

void DirectPatches::pack() const {
  const std::scoped_lock lock(packing_);
  if (weights_.has_values()) return;
  const Index channels = conv_.group_inputs();
  std::vector<Index> depths;  // The rows of a packed panel that are kept.
  taps_.clear();
  for (Index depth = 0; depth < conv_.taps() * channels; ++depth) {
    const Index y = depth / channels / conv_.x.taps;
    const Index x = depth / channels % conv_.x.taps;
    if (conv_.has_tap && !conv_.has_tap(y, x, depth % channels)) continue;
    depths.push_back(depth);
    taps_.push_back((y * span_ + x) * channels + depth % channels);
  }
  pixels_.resize(side_);
  for (Index x = 0; x < side_; ++x) pixels_[x] = x * channels;
  weights_ = cache_.get(conv_.weights, fmt::format("direct patches {} {}", conv_.groups, panels_.size()), [&] {
    Tensor packed = Tensor::uninitialized({std::ssize(depths) * total_width(panels_)});
    float* next = packed.writable().data();
    for (const Panel& panel : panels_) {
      std::vector<float> whole(conv_.taps() * channels * panel.width);
      pack_panel(conv_, panel, {0, channels}, whole.data());
      for (const Index depth : depths) next = std::copy_n(&whole[depth * panel.width], panel.width, next);
    }
    return packed;
  });
}

void DirectPatches::convolve(std::span<const Image> inputs, const Image& output, Index image, Index y, Index x,
                             const Panel& panel, float* scratch) const {
  pack();
  const Image& input = inputs[0];
  const Index channels = conv_.group_inputs();
  const Index down = conv_.y.dilation;
  const Index across = conv_.x.dilation;
  const simd::Patch<const float> patch =
      patch_inside(input, image, panel.group * channels, {{span_, 1, conv_.y.pad, down}, y, rows_read(conv_)},
                   {{span_, 1, conv_.x.pad, across}, x, input.width});
  std::fill_n(scratch, scratch_floats(), 0.0F);
  for (Index row = patch.top; row < patch.bottom; ++row) {
    simd::copy_plane({patch.at(row, patch.left), patch.pixel_stride, input.channel_stride},
                     {scratch + (row * span_ + patch.left) * channels, channels}, {patch.right - patch.left, channels});
  }
  const Image& residual = inputs.back();
  for (Index row = 0; row < side_ && y < output.height; ++row, y += down) {
    simd::multiply_dense({.input = scratch + row * span_ * channels,
                          .rows = std::span(pixels_).first(std::min(side_, ceil_div(output.width - x, across))),
                          .taps = taps_,
                          .weights = weights_.data() + std::ssize(taps_) * panel.start,
                          .weight_stride = panel.width},
                         {.columns = panel.columns,
                          .start = conv_.post_ops.bias.data() + panel.first,
                          .output = output.at(image, y, x) + panel.first,
                          .output_stride = output.pixel_stride * across,
                          .residual = conv_.post_ops.residual ? residual.at(image, y, x) + panel.first : nullptr,
                          .residual_stride = residual.pixel_stride * across,
                          .activation = activation_of(conv_.post_ops, panel.first)});
  }
}

}  // namespace netc::cpu
