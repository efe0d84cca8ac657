#include "cpu/kernels/transposed.h"

#include <fmt/core.h>

#include "cpu/simd/plane.h"
#include "planning/phases.h"

namespace netc::cpu {
namespace {

// One depthwise kernel for each phase, which writes its pixels straight between those of the others.
class TransposedDepthwise : public Kernel {
 public:
  TransposedDepthwise(const Convolution& conv, Resources& resources) : row_phases_(conv.y.stride) {
    traits_ = {.name = fmt::format("transposed depthwise {}x{}", conv.y.taps, conv.x.taps),
               .rows = {.taps = conv.input.height, .stride = 0}};
    for (Index y = 0; y < std::min(conv.y.stride, conv.output.height); ++y) {
      for (Index x = 0; x < std::min(conv.x.stride, conv.output.width); ++x) {
        const StridePhase down = phase_of(conv.y, conv.output.height, y);
        const StridePhase across = phase_of(conv.x, conv.output.width, x);
        Convolution part = phase_convolution(conv, down, across, resources.weights);
        part.output.height = down.outputs;
        part.output.width = across.outputs;
        part.output.row_stride *= conv.y.stride;
        part.output.pixel_stride *= conv.x.stride;
        parts_.push_back({y, conv.output.offset(0, y, x), part.output, make_depthwise_convolution(part, resources)});
        traits_.cycles += parts_.back().kernel->traits().cycles;
      }
    }
  }

  Index prepare(Index images, Index rows) override {
    Index bytes = 0;
    for (const Part& part : parts_) bytes = std::max(bytes, part.kernel->prepare(images, ceil_div(rows, row_phases_)));
    return bytes;
  }

  void run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch scratch) const override {
    for (const Part& part : parts_) {
      const auto own_row = [&](Index y) { return ceil_div(std::max<Index>(y - part.first_row, 0), row_phases_); };
      const Range rows{own_row(tile.rows.begin), own_row(tile.rows.end)};
      if (rows.size() == 0) continue;
      part.kernel->run(inputs, {part.layout, output.data, output.origin - part.offset},
                       {tile.images, rows, {0, part.kernel->traits().parts}}, scratch);
    }
  }

 private:
  struct Part {
    Index first_row;
    Index offset;
    Layout layout;
    KernelPtr kernel;
  };

  Index row_phases_;
  std::vector<Part> parts_;
};

class DepthToSpace : public Kernel {
 public:
  DepthToSpace(WindowAxis y, WindowAxis x, const Layout& input, const Layout& destination, const Machine& machine)
      : y_(y), x_(x), destination_(destination) {
    const Index pieces = is_dense() ? input.pixels() * y.stride * machine.vectors(x.stride * destination.channels)
                                    : destination.pixels() * machine.vectors(destination.channels);
    traits_ = {.name = "depth to space", .cycles = 2 * static_cast<double>(pieces), .scatters = true};
  }

  void run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch /*scratch*/) const override {
    const Image& input = inputs[0];
    const Image to{destination_, output.data};
    // The input pixels whose columns all lie inside.
    const Index first_whole = std::min(ceil_div(x_.pad, x_.stride), input.width);
    const Range whole{first_whole, std::max(first_whole, (to.width + x_.pad) / x_.stride)};
    for_each_row(tile, [&](Index image, Index y) {
      const Range rows = y_.taps_inside(y, to.height);
      for (Index row = rows.begin; row < rows.end; ++row) {
        const auto spread = [&](Range pixels, Range columns) {
          if (pixels.size() == 0) return;
          const Index together = is_dense() ? columns.size() : 1;
          for (Index column = columns.begin; column < columns.end; column += together) {
            simd::copy_plane(
                {input.at(image, y, pixels.begin) + (row * x_.stride + column) * to.channels, input.pixel_stride},
                {to.at(image, y_.first(y) + row, x_.first(pixels.begin) + column), x_.stride * to.pixel_stride},
                {pixels.size(), together * to.channels});
          }
        };
        for (Index x = 0; x < whole.begin; ++x) spread({x, x + 1}, x_.taps_inside(x, to.width));
        spread(whole, {0, x_.stride});
        for (Index x = whole.end; x < input.width; ++x) spread({x, x + 1}, x_.taps_inside(x, to.width));
      }
    });
  }

 private:
  bool is_dense() const { return destination_.pixel_stride == destination_.channels; }

  WindowAxis y_;
  WindowAxis x_;
  Layout destination_;
};

}  // namespace

KernelPtr make_transposed_depthwise(const Convolution& conv, Resources& resources) {
  return std::make_unique<TransposedDepthwise>(conv, resources);
}

KernelPtr make_depth_to_space(WindowAxis y, WindowAxis x, const Layout& input, const Layout& destination,
                              const Machine& machine) {
  return std::make_unique<DepthToSpace>(y, x, input, destination, machine);
}

}  // namespace netc::cpu
