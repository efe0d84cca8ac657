#pragma once

#include <vector>

#include "cpu/kernels/int16.h"
#include "cpu/simd/winograd.h"

// How Winograd's algorithm cuts up a convolution.
namespace netc::cpu {

// The patches along one axis of the output. Those that hang over its end need fewer planes.
class PatchAxis {
 public:
  PatchAxis(const WindowAxis& reach, Index size, int span);

  const std::vector<Index>& starts() const { return starts_; }
  bool is_short(Index start) const { return start >= first_short_; }
  int short_planes() const { return short_planes_; }
  Index all_planes() const { return std::ssize(starts_) * span_ - short_patches_ * (span_ - short_planes_); }
  simd::Shortening at(Index start) const { return {is_short(start) ? short_planes_ : span_, recurrence_.data()}; }

 private:
  int span_;
  std::vector<Index> starts_;
  Index first_short_;
  Index short_patches_;
  int short_planes_;
  std::vector<float> recurrence_;
};

// Where a patch lies along one axis of an image, of which so many pixels may be read.
struct PatchSide {
  const WindowAxis& reach;
  Index start;
  Index size;
};

// The part of a patch that lies inside the image.
inline simd::Patch<const float> patch_inside(const Image& image, Index item, Index channel, PatchSide y, PatchSide x) {
  const Range rows = y.reach.taps_inside(y.start, y.size);
  const Range columns = x.reach.taps_inside(x.start, x.size);
  if (rows.size() <= 0 || columns.size() <= 0) return {};
  const float* first = image.at(item, y.reach.first(y.start) + rows.begin * y.reach.dilation,
                                x.reach.first(x.start) + columns.begin * x.reach.dilation);
  return {first + channel,
          image.row_stride * y.reach.dilation,
          image.pixel_stride * x.reach.dilation,
          rows.begin,
          rows.end,
          columns.begin,
          columns.end};
}

// How many patches go through the stages together.
struct PatchBlocks {
  Index least_patches = 0;  // That are worth reading the weights for.
  Index patches = 0;        // More if they stay in the cache, and fewer if the workspace is limited.
};

PatchBlocks choose_patch_blocks(const Convolution& conv, WinogradForm form, const Machine& machine);

Segments plane_segments(const Convolution& conv, int span);

// In floats: one patch's share of a transformed plane, and one column's.
Index input_depth(const Convolution& conv, WinogradForm form, const Machine& machine);
Index weight_depth(const Convolution& conv, WinogradForm form);

// A patch can reach past these, to rows that a chain does not have at hand.
inline Index rows_read(const Convolution& conv) {
  return conv.y.inputs({0, conv.output.height}, conv.input.height).end;
}

}  // namespace netc::cpu
