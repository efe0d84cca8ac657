#include <vector>

#include "cpu/kernels/spatial.h"
#include "cpu/simd/plane.h"

namespace netc::cpu {
namespace {

class Pad : public Kernel {
 public:
  Pad(Reach y, Reach x, const Layout& input, const Layout& output, const Machine& machine) : y_(y), x_(x) {
    for (Index tap = 0; tap < x.taps; ++tap) {
      const auto reaching = [&](Index column) {
        return std::min(ceil_div(std::max<Index>(column + x.pad - tap, 0), x.stride), output.width);
      };
      columns_inside_.push_back({reaching(0), reaching(input.width)});
    }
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
      for (Index tap_x = 0; tap_x < x_.taps; ++tap_x) {
        const Range columns = columns_inside_[tap_x];
        for (Index tap_y = rows.begin; tap_y < rows.end && columns.size() > 0; ++tap_y) {
          const Index channel = (tap_y * x_.taps + tap_x) * input.channels;
          simd::copy_plane({input.at(image, y_.first(y) + tap_y, x_.first(columns.begin) + tap_x),
                            x_.stride * input.pixel_stride, input.channel_stride},
                           {row + columns.begin * output.pixel_stride + channel * output.channel_stride,
                            output.pixel_stride, output.channel_stride},
                           {columns.size(), input.channels});
        }
      }
    });
  }

 private:
  Reach y_;
  Reach x_;
  std::vector<Range> columns_inside_;  // For each tap, the output columns at which it is inside the input.
};

}  // namespace

KernelPtr make_pad(Reach y, Reach x, const Layout& input, const Layout& output, const Machine& machine) {
  return std::make_unique<Pad>(y, x, input, output, machine);
}

}  // namespace netc::cpu
