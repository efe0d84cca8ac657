#include <cmath>
#include <utility>

#include "cpu/kernels/direct_patches.h"
#include "cpu/kernels/winograd_method.h"

namespace netc::cpu {
namespace {

using simd::kColumnSide;
using simd::kColumnSpan;

// The transformed input of kColumnSide rows. Planes stay planes, so that their transform wastes no lanes.
struct Lines {
  explicit Lines(const Convolution& conv)
      : planar(conv.input.pixel_stride == 1),
        sets(planar ? conv.input.channels : 1),
        pixels(conv.output.width + conv.x.taps - 1),
        pixel_stride(planar ? 1 : simd::kMostColumnInputs),
        stride(staggered(pixels * pixel_stride)) {}

  Index floats() const { return sets * kColumnSpan * stride; }

  bool planar;
  Index sets;
  Index pixels;
  Index pixel_stride;
  Index stride;
};

// The convolution of the transformed lines, with a row of taps for each.
Convolution transformed(Convolution conv) {
  const std::vector<float> matrix = winograd_weight_matrix(kColumnSpan, static_cast<int>(conv.y.taps));
  Tensor weights = Tensor::filled({conv.output.channels, conv.input.channels, kColumnSpan, conv.x.taps}, 0);
  float* to = weights.writable().data();
  for (const float* filter = conv.weights.data(); filter != std::to_address(conv.weights.values().end());
       filter += conv.taps()) {
    for (Index line = 0; line < kColumnSpan; ++line, to += conv.x.taps) {
      for (Index tap = 0; tap < conv.taps(); ++tap)
        to[tap % conv.x.taps] += matrix[line * conv.y.taps + tap / conv.x.taps] * filter[tap];
    }
  }
  conv.weights = weights;
  conv.y.taps = kColumnSpan;
  return conv;
}

class ColumnWinograd : public Kernel {
 public:
  ColumnWinograd(Convolution convolution, Resources& resources)
      : conv_(std::move(convolution)),
        lines_(conv_),
        panels_(cut_into_panels(conv_, 1, resources.machine)),
        direct_(conv_, panels_, kColumnSide, resources.weights) {
    harmless_energy_ = harmless_energy(conv_.biases(), mean_square(conv_.weights.values()));
    weights_ = resources.weights.get(conv_.weights, "column winograd",
                                     [&] { return pack_panels(transformed(conv_), panels_, resources.team); });
    const Estimate estimate = estimate_column_winograd(conv_, resources.machine).value_or(Estimate{});
    traits_ = {.name = "column winograd F(4,3)",
               .cycles = estimate.cycles,
               .weight_bytes = estimate.weight_bytes,
               .row_step = kColumnSide,
               .rows = conv_.y};
  }

  Index prepare(Index /*images*/, Index /*rows*/) override {
    return Scratch::bytes<float>(lines_.floats()) + Scratch::bytes<float>(lines_.pixels) +
           Scratch::bytes<float>(direct_.scratch_floats());
  }

  void run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch scratch) const override {
    auto* lines = scratch.take<float>(lines_.floats());
    for (Index image = tile.images.begin; image < tile.images.end; ++image) {
      for (Index y = tile.rows.begin; y < tile.rows.end; y += kColumnSide) {
        const float energy = transform(inputs[0], image, y, lines);
        for (const Panel& panel : panels_) {
          simd::multiply_columns(
              {.inputs = conv_.input.channels,
               .lines = lines,
               .planar = lines_.planar,
               .line_stride = lines_.stride,
               .weights = weights_.data() + kColumnSpan * conv_.x.taps * conv_.input.channels * panel.start,
               .channels = panel.columns,
               .bias = conv_.post_ops.bias.data() + panel.first,
               .activation = activation_of(conv_.post_ops, panel.first),
               .output = {.data = output.at(image, y) + panel.first,
                          .row_stride = output.row_stride,
                          .pixel_stride = output.pixel_stride,
                          .bottom = std::min<Index>(kColumnSide, output.height - y),
                          .right = output.width}});
        }
        if (!(energy <= harmless_energy_)) redo_outliers(inputs, output, image, y, scratch);
      }
    }
  }

 private:
  // The inputs of the rows from y on.
  simd::Patch<const float> strip(const Image& input, Index image, Index y) const {
    return patch_inside(input, image, 0, {{kColumnSpan, 1, conv_.y.pad}, y, rows_read(conv_)},
                        {{lines_.pixels, 1, conv_.x.pad}, 0, input.width});
  }

  // Gives a bound on the energy of any pixel's columns.
  float transform(const Image& input, Index image, Index y, float* lines) const {
    const simd::Patch<const float> patch = strip(input, image, y);
    const Range columns{patch.left, patch.right};
    for (float* line = lines; line < lines + lines_.floats(); line += lines_.stride) {
      std::fill_n(line, columns.begin * lines_.pixel_stride, 0.0F);
      std::fill(line + columns.end * lines_.pixel_stride, line + lines_.pixels * lines_.pixel_stride, 0.0F);
    }
    float energy = 0;
    for (Index set = 0; set < lines_.sets && patch.data != nullptr; ++set) {
      energy += simd::transform_columns({patch.data + set * input.channel_stride, input.row_stride, input.pixel_stride,
                                         patch.top, patch.bottom, 0, lines_.planar ? 1 : columns.size()},
                                        lines_.planar ? columns.size() : input.channels,
                                        lines + set * kColumnSpan * lines_.stride + columns.begin * lines_.pixel_stride,
                                        lines_.stride);
    }
    return lines_.planar ? energy : energy * static_cast<float>(input.channels);
  }

  void redo_outliers(std::span<const Image> inputs, const Image& output, Index image, Index y, Scratch scratch) const {
    auto* excesses = scratch.take<float>(lines_.pixels);
    auto* direct_scratch = scratch.take<float>(direct_.scratch_floats());
    simd::Patch<const float> patch = strip(inputs[0], image, y);
    const Range columns{std::exchange(patch.left, 0), patch.right};
    patch.right = columns.size();
    if (conv_.y.pads_widely(output.height, inputs[0].height) && patch.bottom - patch.top < kColumnSpan) {
      std::fill_n(excesses, lines_.pixels, INFINITY);
    } else {
      simd::column_excesses(patch, conv_.input.channels, inputs[0].channel_stride, excesses + columns.begin);
    }
    Index done = 0;
    for (Index column = columns.begin; column < columns.end; ++column) {
      if (excesses[column] <= harmless_energy_ || done >= std::min(column + 1, output.width)) continue;
      const Index x = std::max(done, column + 1 - conv_.x.taps);  // The first output that reads this column.
      for (const Panel& panel : panels_) direct_.convolve(inputs, output, image, y, x, panel, direct_scratch);
      done = x + kColumnSide;
    }
  }

  Convolution conv_;
  Lines lines_;
  std::vector<Panel> panels_;
  Tensor weights_;
  float harmless_energy_ = 0;
  DirectPatches direct_;
};

}  // namespace

KernelPtr make_column_winograd(const Convolution& conv, Resources& resources) {
  return std::make_unique<ColumnWinograd>(conv, resources);
}

std::optional<Estimate> estimate_column_winograd(const Convolution& conv, const Machine& machine) {
  const auto suits = [](const WindowAxis& reach) {
    return reach.taps == 3 && reach.stride == 1 && reach.dilation == 1;
  };
  if (conv.groups > 1 || conv.post_ops.residual || conv.input.channels > simd::kMostColumnInputs ||
      (conv.input.pixel_stride != 1 && conv.input.channel_stride != 1) || !suits(conv.y) || !suits(conv.x) ||
      conv.output.width < simd::kLeastColumnPixels || Lines(conv).floats() * kFloatBytes > machine.workspace_bytes) {
    return {};
  }
  constexpr Index kFinishDepth = 28;  // Transforming a column of sums back and storing it costs as many more taps.
  const Index depth = kColumnSpan * conv.x.taps * conv.input.channels;
  const Index vectors = machine.vectors(conv.output.channels);
  const Index columns = conv.output.images * ceil_div(conv.output.height, kColumnSide) *
                        round_up(conv.output.width, simd::kLeastColumnPixels);
  const double tile_cost = machine.strip_vectors < 4 ? 1.35 : 1;  // Few registers hold only narrow tiles.
  constexpr Index kTransformCycles = 14;                          // For a vector of each line.
  const double transformed_vectors = Lines(conv).planar
                                         ? static_cast<double>(conv.input.channels) / static_cast<double>(machine.lanes)
                                         : static_cast<double>(machine.vectors(conv.input.channels));
  return Estimate{
      static_cast<double>(columns) * (tile_cost * static_cast<double>(vectors * (depth + kFinishDepth)) / 2 +
                                      kTransformCycles * transformed_vectors),
      depth * vectors * machine.lanes * kFloatBytes};
}

}  // namespace netc::cpu
