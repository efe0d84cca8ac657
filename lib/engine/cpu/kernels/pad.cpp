#include <cstring>
#include <vector>

#include "cpu/kernels/spatial.h"
#include "cpu/simd/plane.h"

namespace netc::cpu {
namespace {

class Pad : public Kernel {
 public:
  Pad(WindowAxis y, WindowAxis x, const Layout& input, const Layout& output, const Machine& machine) : y_(y), x_(x) {
    for (Index tap = 0; tap < x.taps; ++tap)
      columns_inside_.push_back(x.outputs_inside(tap, output.width, input.width));
    const bool transposes = (input.channel_stride == 1) != (output.channel_stride == 1) || x.taps > 1;
    traits_ = {.name = x.taps > 1 ? "space to depth" : "pad",
               .cycles = static_cast<double>(output.bytes()) / kFloatBytes *
                         (transposes ? 1 : 2.0 / static_cast<double>(machine.lanes)),
               .rows = y};
  }

  void run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch /*scratch*/) const override {
    const Image& input = inputs[0];
    const auto clear = [&](float* row, Range columns) {
      if (output.channel_stride == 1) {
        std::fill(row + columns.begin * output.pixel_stride, row + columns.end * output.pixel_stride, 0.0F);
        return;
      }
      for (Index c = 0; c < output.channels; ++c)
        std::fill_n(row + c * output.channel_stride + columns.begin, columns.size(), 0.0F);
    };
    for_each_row(tile, [&](Index image, Index y) {
      float* row = output.at(image, y);
      const Range rows = y_.taps_inside(y, input.height);
      const Index whole_begin = rows.size() < y_.taps ? output.width : columns_inside_.front().begin;
      clear(row, {0, whole_begin});
      clear(row, {std::max(whole_begin, columns_inside_.back().end), output.width});
      for (Index tap_y = rows.begin; tap_y < rows.end; ++tap_y) {
        copy_row(input, input.at(image, y_.first(y) + tap_y), output,
                 row + tap_y * input.channels * x_.taps * output.channel_stride);
      }
    });
  }

 private:
  // In a plane, the taps of a pixel adjoin on both sides.
  template <int kTaps>
  void copy_runs(const Image& input, const float* from, Index pixel_stride, float* to, Range columns) const {
    for (Index c = 0; c < input.channels; ++c) {
      const float* run = from + c * input.channel_stride + x_.first(columns.begin);
      float* place = to + columns.begin * pixel_stride + c * kTaps;
      for (Index left = columns.size(); left > 0; --left, run += kTaps, place += pixel_stride) {
        __builtin_prefetch(run + 2 * y_.stride * input.row_stride);  // A net's input is rarely in the cache.
        std::memcpy(place, run, kTaps * sizeof(float));
      }
    }
  }

  void copy_row(const Image& input, const float* from, const Image& output, float* to) const {
    Range whole{columns_inside_.front().begin, columns_inside_.back().end};
    if (input.pixel_stride != 1 || output.channel_stride != 1 || (x_.taps != 2 && x_.taps != 4) || whole.size() <= 0) {
      whole = {output.width, output.width};
    } else if (x_.taps == 2) {
      copy_runs<2>(input, from, output.pixel_stride, to, whole);
    } else {
      copy_runs<4>(input, from, output.pixel_stride, to, whole);
    }
    for (Index tap = 0; tap < x_.taps; ++tap) {
      const Range inside = columns_inside_[tap];
      for (const Range columns :
           {Range{inside.begin, std::min(inside.end, whole.begin)}, Range{whole.end, inside.end}}) {
        if (columns.size() <= 0) continue;
        simd::copy_plane({from + (x_.first(columns.begin) + tap) * input.pixel_stride, x_.stride * input.pixel_stride,
                          input.channel_stride},
                         {to + columns.begin * output.pixel_stride + tap * output.channel_stride, output.pixel_stride,
                          x_.taps * output.channel_stride},
                         {columns.size(), input.channels});
      }
    }
  }

  WindowAxis y_;
  WindowAxis x_;
  std::vector<Range> columns_inside_;  // For each tap, the output columns at which it is inside the input.
};

}  // namespace

KernelPtr make_pad(WindowAxis y, WindowAxis x, const Layout& input, const Layout& output, const Machine& machine) {
  return std::make_unique<Pad>(y, x, input, output, machine);
}

}  // namespace netc::cpu
