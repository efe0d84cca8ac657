#include <fmt/core.h>

#include "cpu/kernels/panels.h"
#include "cpu/kernels/window_runs.h"

namespace netc::cpu {
namespace {

// With a dilation, the outputs along an axis fall into interleaved sets, each an undilated convolution of its own.
class Sets {
 public:
  explicit Sets(const WindowAxis& reach) : reach_(reach) {}

  // Within a set. 0 if the axis does not suit the sliding kernel.
  Index stride() const {
    if (reach_.taps != 3) return 0;
    return reach_.stride == 1 || reach_.stride == reach_.dilation ? 1 : reach_.stride == 2 * reach_.dilation ? 2 : 0;
  }
  Index count() const { return reach_.stride == 1 ? reach_.dilation : 1; }

  struct Set {
    Index first_input;  // The first that is inside.
    Index inputs;
    Index first_window;  // Counted from there.
    Index outputs;
  };

  // The set of the first of these outputs.
  Set starting(Range outputs, Index input_size) const {
    const Index start = reach_.first(outputs.begin);
    const Index outside = start < 0 ? ceil_div(-start, reach_.dilation) : 0;
    const Index first = start + outside * reach_.dilation;
    return {first, ceil_div(std::max<Index>(input_size - first, 0), reach_.dilation), -outside,
            ceil_div(outputs.size(), count())};
  }

 private:
  WindowAxis reach_;
};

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
    const WindowAxis& x = conv_.x;
    slides_ = Sets(x).stride() > 0 && Sets(x).stride() == Sets(conv_.y).stride();
    const Index vectors = conv_.output.pixels() * resources.machine.vectors(conv_.groups);
    traits_ = {.name = fmt::format("depthwise {}x{}", conv_.y.taps, x.taps),
               .cycles = static_cast<double>(vectors) * (0.6 * static_cast<double>(conv_.taps()) + 1),
               .rows = conv_.y};
  }

  void run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch /*scratch*/) const override {
    if (!slides_) return for_each_row(tile, [&](Index image, Index y) { reduce(inputs[0], output, image, y); });
    for (Index image = tile.images.begin; image < tile.images.end; ++image) slide(inputs[0], output, image, tile.rows);
  }

 private:
  void slide(const Image& input, const Image& output, Index image, Range rows) const {
    const Sets down(conv_.y);
    const Sets across(conv_.x);
    for (Index y = rows.begin; y < std::min(rows.begin + down.count(), rows.end); ++y) {
      for (Index x = 0; x < std::min(across.count(), output.width); ++x) {
        const Sets::Set row_set = down.starting({y, rows.end}, input.height);
        const Sets::Set column_set = across.starting({x, output.width}, input.width);
        const bool has_input = row_set.inputs > 0 && column_set.inputs > 0;
        simd::convolve_rows(
            {.channels = output.channels,
             .stride = across.stride(),
             .input = has_input ? input.at(image, row_set.first_input, column_set.first_input) : nullptr,
             .input_height = has_input ? row_set.inputs : 0,
             .input_width = column_set.inputs,
             .input_row_stride = conv_.y.dilation * input.row_stride,
             .input_step = conv_.x.dilation * input.pixel_stride,
             .first_row = row_set.first_window,
             .first_column = column_set.first_window,
             .output = output.at(image, y, x),
             .output_height = row_set.outputs,
             .output_width = column_set.outputs,
             .output_row_stride = down.count() * output.row_stride,
             .output_step = across.count() * output.pixel_stride,
             .weights = weights_.data(),
             .weight_stride = tap_stride_,
             .bias = conv_.post_ops.bias.data(),
             .activation = activation_of(conv_.post_ops)});
      }
    }
  }

  void reduce(const Image& input, const Image& output, Index image, Index y) const {
    simd::WindowRun run{.method = simd::WindowMethod::kWeighted,
                        .weight_row_stride = conv_.x.taps * tap_stride_,
                        .weight_column_stride = tap_stride_,
                        .bias = conv_.post_ops.bias.data(),
                        .activation = activation_of(conv_.post_ops)};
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
