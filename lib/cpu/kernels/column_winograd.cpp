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
      : conv_(std::move(convolution)), lines_(conv_), panels_(cut_into_panels(conv_, 1, resources.machine)) {
    weights_ = resources.weights.get(conv_.weights, "column winograd",
                                     [&] { return pack_panels(transformed(conv_), panels_, resources.pool); });
    const Estimate estimate = estimate_column_winograd(conv_, resources.machine).value_or(Estimate{});
    traits_ = {.name = "column winograd F(4,3)",
               .cycles = estimate.cycles,
               .weight_bytes = estimate.weight_bytes,
               .row_step = kColumnSide,
               .rows = conv_.y};
  }

  Index prepare(Index /*images*/, Index /*rows*/) override { return Scratch::bytes<float>(lines_.floats()); }

  void run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch scratch) const override {
    auto* lines = scratch.take<float>(lines_.floats());
    for (Index image = tile.images.begin; image < tile.images.end; ++image) {
      for (Index y = tile.rows.begin; y < tile.rows.end; y += kColumnSide) {
        transform(inputs[0], image, y, lines);
        for (const Panel& panel : panels_) {
          simd::multiply(simd::ColumnProduct{
              .inputs = conv_.input.channels,
              .lines = lines,
              .planar = lines_.planar,
              .line_stride = lines_.stride,
              .weights = weights_.data() + kColumnSpan * conv_.x.taps * conv_.input.channels * panel.start,
              .channels = panel.columns,
              .bias = conv_.finish.bias.data() + panel.first,
              .activation = activation_of(conv_.finish).from_channel(panel.first),
              .output = {.data = output.at(image, y) + panel.first,
                         .row_stride = output.row_stride,
                         .pixel_stride = output.pixel_stride,
                         .bottom = std::min<Index>(kColumnSide, output.height - y),
                         .right = output.width}});
        }
      }
    }
  }

 private:
  void transform(const Image& input, Index image, Index y, float* lines) const {
    const Range rows = Reach{kColumnSpan, 1, conv_.y.pad}.taps_inside(y, rows_read(conv_));
    const Range columns = Reach{lines_.pixels, 1, conv_.x.pad}.taps_inside(0, input.width);
    const bool has_input = rows.size() > 0 && columns.size() > 0;
    for (float* line = lines; line < lines + lines_.floats(); line += lines_.stride) {
      std::fill_n(line, columns.begin * lines_.pixel_stride, 0.0F);
      std::fill(line + (has_input ? columns.end : 0) * lines_.pixel_stride, line + lines_.pixels * lines_.pixel_stride,
                0.0F);
    }
    for (Index set = 0; set < lines_.sets && has_input; ++set) {
      const float* first = input.at(image, conv_.y.first(y) + rows.begin, conv_.x.first(0) + columns.begin);
      simd::transform_columns({first + set * input.channel_stride, input.row_stride, input.pixel_stride, rows.begin,
                               rows.end, 0, lines_.planar ? 1 : columns.size()},
                              lines_.planar ? columns.size() : input.channels,
                              lines + set * kColumnSpan * lines_.stride + columns.begin * lines_.pixel_stride,
                              lines_.stride);
    }
  }

  Convolution conv_;
  Lines lines_;
  std::vector<Panel> panels_;
  Tensor weights_;
};

}  // namespace

KernelPtr make_column_winograd(Convolution conv, Resources& resources) {
  return std::make_unique<ColumnWinograd>(std::move(conv), resources);
}

std::optional<Estimate> estimate_column_winograd(const Convolution& conv, const Machine& machine) {
  const auto suits = [](const Reach& reach) { return reach.taps == 3 && reach.stride == 1 && reach.dilation == 1; };
  if (conv.groups > 1 || conv.finish.residual || conv.input.channels > simd::kMostColumnInputs ||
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
