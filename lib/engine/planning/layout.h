#pragma once

#include <algorithm>

#include "base/memory.h"
#include "base/shape.h"

namespace netc {

inline constexpr Index kFloatBytes = sizeof(float);

// An odd number of cache lines, so that planes so far apart do not compete for the same cache sets.
inline Index staggered(Index floats) { return (ceil_div(floats, kAlignmentFloats) | 1) * kAlignmentFloats; }

struct Range {
  Index begin = 0;
  Index end = 0;

  Index size() const { return end - begin; }
  bool operator==(const Range&) const = default;
  // Piece `index` of `count` nearly equal ones.
  Range piece(Index index, Index count) const {
    return {begin + ceil_div(size() * index, count), begin + ceil_div(size() * (index + 1), count)};
  }
};

// How values are held between kernels, and how a kernel multiplies them.
enum class NumberType {
  kFp32,
  kInt16,  // Two in the place of a float, with scales among them.
};

constexpr Index element_bytes(NumberType type) { return type == NumberType::kFp32 ? kFloatBytes : 2; }

// Kernels see their tensors as a batch of images, whatever their axes mean. A stride of 0 repeats values.
struct Layout {
  Index images = 1;
  Index height = 1;
  Index width = 1;
  Index channels = 1;
  Index image_stride = 0;
  Index row_stride = 0;
  Index pixel_stride = 0;
  Index channel_stride = 1;
  NumberType type = NumberType::kFp32;  // Whatever it is, strides and offsets are counted in floats.

  Index pixels() const { return images * height * width; }
  Index bytes() const { return pixels() * channels * element_bytes(type); }
  Index offset(Index image, Index y, Index x) const { return image * image_stride + y * row_stride + x * pixel_stride; }
  bool operator==(const Layout&) const = default;
};

// How an output position reaches into the input along one axis.
struct WindowAxis {
  Index taps = 1;
  Index stride = 1;
  Index pad = 0;  // Before the start.
  Index dilation = 1;

  Index extent() const { return (taps - 1) * dilation + 1; }
  Index first(Index output) const { return output * stride - pad; }
  // The inputs, of `size`, that these outputs read.
  Range inputs(Range outputs, Index size) const {
    return {std::clamp<Index>(first(outputs.begin), 0, size),
            std::clamp<Index>(first(outputs.end - 1) + extent(), 0, size)};
  }
  // Whether the padding holds all of some window, or all but its first or last tap.
  bool pads_widely(Index outputs, Index size) const {
    return std::max(pad, first(outputs - 1) + extent() - size) > (taps - 2) * dilation;
  }
  // The taps of one output that lie inside an input of `size`.
  Range taps_inside(Index output, Index size) const {
    const Index start = first(output);
    const Index end = start + extent() <= size ? taps : ceil_div(std::max<Index>(size - start, 0), dilation);
    return {start >= 0 ? 0 : std::min(ceil_div(-start, dilation), end), end};
  }

  // Of so many outputs, those at which one tap lies inside an input of `size`.
  Range outputs_inside(Index tap, Index outputs, Index size) const {
    return WindowAxis{outputs, 1, pad - tap * dilation, stride}.taps_inside(0, size);
  }
};

}  // namespace netc
