#include <fmt/core.h>

#include "cpu/kernels/panels.h"
#include "cpu/kernels/window_runs.h"
#include "cpu/simd/depthwise.h"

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

// The weights are taps x channels, as whole vectors.
void slide_rows(const Convolution& conv, const Tensor& weights, const Image& input, const Image& output, Index image,
                Range rows) {
  const Sets down(conv.y);
  const Sets across(conv.x);
  for (Index y = rows.begin; y < std::min(rows.begin + down.count(), rows.end); ++y) {
    for (Index x = 0; x < std::min(across.count(), output.width); ++x) {
      const Sets::Set row_set = down.starting({y, rows.end}, input.height);
      const Sets::Set column_set = across.starting({x, output.width}, input.width);
      const bool has_input = row_set.inputs > 0 && column_set.inputs > 0;
      simd::convolve_rows({.channels = output.channels,
                           .stride = across.stride(),
                           .input = has_input ? input.at(image, row_set.first_input, column_set.first_input) : nullptr,
                           .input_height = has_input ? row_set.inputs : 0,
                           .input_width = column_set.inputs,
                           .input_row_stride = conv.y.dilation * input.row_stride,
                           .input_step = conv.x.dilation * input.pixel_stride,
                           .first_row = row_set.first_window,
                           .first_column = column_set.first_window,
                           .output = output.at(image, y, x),
                           .output_height = row_set.outputs,
                           .output_width = column_set.outputs,
                           .output_row_stride = down.count() * output.row_stride,
                           .output_step = across.count() * output.pixel_stride,
                           .weights = weights.data(),
                           .weight_stride = weights.shape()[1],
                           .bias = conv.post_ops.bias.data(),
                           .activation = activation_of(conv.post_ops)});
    }
  }
}

}  // namespace

KernelPtr make_depthwise_convolution(const Convolution& conv, Resources& resources) {
  const Index tap_stride = resources.machine.whole_vectors(conv.groups);
  const Tensor weights = resources.weights.get(conv.weights, "depthwise", [&] {
    Tensor packed = Tensor::uninitialized({conv.taps(), tap_stride});
    pack_panel(conv, {.columns = conv.groups, .width = tap_stride}, {0, 1}, packed.writable().data());
    return packed;
  });
  const Index vectors = conv.output.pixels() * resources.machine.vectors(conv.groups);
  const Traits traits{.name = fmt::format("depthwise {}x{}", conv.y.taps, conv.x.taps),
                      .cycles = static_cast<double>(vectors) * (0.6 * static_cast<double>(conv.taps()) + 1),
                      .rows = conv.y};
  if (Sets(conv.x).stride() > 0 && Sets(conv.x).stride() == Sets(conv.y).stride()) {
    return kernel_of(traits, [=](std::span<const Image> inputs, const Image& to, const Tile& tile, float*) {
      for (Index image = tile.images.begin; image < tile.images.end; ++image)
        slide_rows(conv, weights, inputs[0], to, image, tile.rows);
    });
  }
  const WindowRuns runs(conv.y, conv.x, conv.input.width, conv.output.width);
  return kernel_of(traits, [=](std::span<const Image> inputs, const Image& to, const Tile& tile, float*) {
    simd::WindowRun run{.method = simd::WindowMethod::kWeighted,
                        .weight_row_stride = conv.x.taps * tap_stride,
                        .weight_column_stride = tap_stride,
                        .bias = conv.post_ops.bias.data(),
                        .activation = activation_of(conv.post_ops)};
    for_each_row(tile, [&](Index image, Index y) {
      if (conv.x.dilation == 1 && simd::suits_depthwise_row(conv.x.taps, conv.x.stride)) {
        run.weights = weights.data() + runs.place_row(inputs[0], to, image, y, run).begin * run.weight_row_stride;
        return simd::convolve_depthwise_row({run, conv.x.stride, conv.x.first(0), inputs[0].width});
      }
      runs.for_each(inputs[0], to, image, y, run, [&](Index /*column*/, Range rows, Range columns) {
        run.weights = weights.data() + rows.begin * run.weight_row_stride + columns.begin * tap_stride;
        simd::reduce_windows(run);
      });
    });
  });
}

}  // namespace netc::cpu
