#include <fmt/core.h>

#include "cpu/kernels/panels.h"
#include "cpu/kernels/window_runs.h"

namespace netc::cpu {
namespace {

class DepthwiseConvolution : public Kernel {
 public:
  DepthwiseConvolution(Convolution convolution, Resources& resources)
      : conv_(std::move(convolution)),
        runs_(conv_.y, conv_.x, conv_.input.width, conv_.output.width),
        tap_stride_(resources.machine.whole_vectors(conv_.groups)) {
    weights_ = resources.weights.get(conv_.weights, "depthwise", [&] {
      Tensor packed = Tensor::uninitialized({conv_.taps(), tap_stride_});
      pack_panel(conv_, {.columns = conv_.groups, .width = tap_stride_}, {0, 1}, packed.writable().data());
      return packed;
    });
    const Reach& x = conv_.x;
    slides_ =
        conv_.y.taps == 3 && x.taps == 3 && (x.stride == 1 || x.stride == x.dilation || x.stride == 2 * x.dilation);
    const Index vectors = conv_.output.pixels() * resources.machine.vectors(conv_.groups);
    traits_ = {.name = fmt::format("depthwise {}x{}", conv_.y.taps, x.taps),
               .cycles = static_cast<double>(vectors) * (0.6 * static_cast<double>(conv_.taps()) + 1),
               .rows = conv_.y};
  }

  void run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch /*scratch*/) const override {
    for_each_row(tile, [&](Index image, Index y) {
      const Range rows = conv_.y.taps_inside(y, inputs[0].height);
      slides_&& rows.size() > 0 ? slide(inputs[0], output, image, y, rows) : reduce(inputs[0], output, image, y);
    });
  }

 private:
  // With a dilation, the columns fall into separate sets, each an undilated row.
  void slide(const Image& input, const Image& output, Index image, Index y, Range rows) const {
    const Reach& x = conv_.x;
    const Index sets = x.stride == 1 ? x.dilation : 1;
    simd::DepthwiseRow row{.channels = output.channels,
                           .input_step = x.dilation * input.pixel_stride,
                           .stride = x.stride == 2 * x.dilation ? 2 : 1,
                           .output_step = sets * output.pixel_stride,
                           .weights = weights_.data(),
                           .weight_stride = tap_stride_,
                           .bias = conv_.finish.bias.data(),
                           .activation = conv_.finish.activation()};
    for (Index set = 0; set < std::min(sets, output.width); ++set) {
      const Index outside = x.first(set) < 0 ? ceil_div(-x.first(set), x.dilation) : 0;
      const Index first = std::min(x.first(set) + outside * x.dilation, input.width);
      for (Index i = rows.begin; i < rows.end; ++i)
        row.inputs[i] = input.at(image, conv_.y.first(y) + i * conv_.y.dilation, first);
      row.input_width = ceil_div(input.width - first, x.dilation);
      row.first_column = -outside;
      row.output = output.at(image, y, set);
      row.output_width = ceil_div(output.width - set, sets);
      simd::convolve_row(row);
    }
  }

  void reduce(const Image& input, const Image& output, Index image, Index y) const {
    simd::WindowRun run{.method = simd::WindowMethod::kWeighted,
                        .weight_row_stride = conv_.x.taps * tap_stride_,
                        .weight_column_stride = tap_stride_,
                        .bias = conv_.finish.bias.data(),
                        .activation = conv_.finish.activation()};
    runs_.for_each(input, output, image, y, run, [&](Index /*column*/, Range rows, Range columns) {
      run.weights = weights_.data() + rows.begin * run.weight_row_stride + columns.begin * tap_stride_;
      simd::reduce_windows(run);
    });
  }

  Convolution conv_;
  WindowRuns runs_;
  Index tap_stride_;
  bool slides_ = false;
  Tensor weights_;
};

}  // namespace

KernelPtr make_depthwise_convolution(Convolution conv, Resources& resources) {
  return std::make_unique<DepthwiseConvolution>(std::move(conv), resources);
}

}  // namespace netc::cpu
