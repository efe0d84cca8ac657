#include <fmt/core.h>

#include "cpu/kernels/transposed.h"
#include "cpu/planning/planner.h"

// A transposed convolution without dilation is also one ordinary convolution, which gives all the phases of its stride
// as channels. That fills the vectors of a layer with few outputs, and writes the result in one pass.
namespace netc::cpu {
namespace {

struct MergedAxis {
  MergedAxis(const WindowAxis& transposed, Index size) {
    const Index taps = ceil_div(transposed.taps, transposed.stride);
    reach = {.taps = taps, .pad = taps - 1 - transposed.pad / transposed.stride};
    spread = {transposed.stride, transposed.stride, transposed.pad % transposed.stride};
    outputs = ceil_div(size + spread.pad, transposed.stride);
  }

  WindowAxis reach;
  WindowAxis spread;  // Of each output over the result.
  Index outputs;
};

Tensor merged_weights(const Convolution& conv, const MergedAxis& down, const MergedAxis& across) {
  const Index inputs = conv.input.channels;
  const Index outputs = conv.output.channels;
  Tensor result =
      Tensor::filled({conv.y.stride * conv.x.stride * outputs, inputs, down.reach.taps, across.reach.taps}, 0);
  const std::span<float> merged = result.writable();
  const float* weight = conv.weights.data();
  for (Index filter = 0; filter < inputs * outputs; ++filter) {
    for (Index y = 0; y < conv.y.taps; ++y) {
      for (Index x = 0; x < conv.x.taps; ++x) {
        const Index channel = (y % conv.y.stride * conv.x.stride + x % conv.x.stride) * outputs + filter % outputs;
        const Index row = (channel * inputs + filter / outputs + 1) * down.reach.taps - 1 - y / conv.y.stride;
        merged[(row + 1) * across.reach.taps - 1 - x / conv.x.stride] = *weight++;
      }
    }
  }
  return result;
}

// By channel, for each phase.
void repeat(std::vector<float>& values, Index channels, Index phases) {
  if (values.empty()) return;
  values.resize(phases * channels + kAlignmentFloats);
  for (Index i = channels; i < std::ssize(values); ++i) values[i] = values[i - channels];
}

bool merging_pays(const Convolution& conv, const MergedAxis& down, const MergedAxis& across, const Machine& machine) {
  constexpr double kProductsPerCopy = 8;  // Of one vector, through memory.
  const auto real = [](Index count) { return static_cast<double>(count); };
  const Index phases = conv.y.stride * conv.x.stride;
  if (conv.groups > 1 || phases == 1 || conv.y.dilation > 1 || conv.x.dilation > 1) return false;
  // Weights of zero would fill up the shorter phases, and carry a NaN out of its windows.
  if (conv.y.taps % conv.y.stride != 0 || conv.x.taps % conv.x.stride != 0) return false;
  const double merged = real(down.outputs * across.outputs) * real(machine.vectors(phases * conv.output.channels)) *
                        real(down.reach.taps * across.reach.taps * conv.input.channels);
  const double apart = real(conv.output.height * conv.output.width * machine.vectors(conv.output.channels)) *
                       (real(conv.taps() * conv.input.channels) / real(phases) + kProductsPerCopy);
  return merged <= apart;
}

}  // namespace

void Planner::emit_transposed(const Convolution& transposed, const ConvolutionViews& views, Index multiply_adds) {
  const Operand input = as_images(views.x);
  const Operand output = as_images(views.output);
  Convolution conv = transposed;
  conv.input = input.layout;
  conv.output = output.layout;
  if (is_depthwise(conv.groups, conv.input.channels, conv.output.channels))
    return emit(make_transposed_depthwise(conv, resources_), {input}, output, multiply_adds);
  const MergedAxis down(conv.y, conv.output.height);
  const MergedAxis across(conv.x, conv.output.width);
  if (!merging_pays(conv, down, across, machine())) return Placer::emit_transposed(conv, views, multiply_adds);

  const Index phases = conv.y.stride * conv.x.stride;
  const Shape shape{conv.output.images, phases * conv.output.channels, down.outputs, across.outputs};
  check_shape(shape);
  conv.weights = weights().get(conv.weights, fmt::format("merged phases {} {}", conv.y.stride, conv.x.stride),
                               [&] { return merged_weights(conv, down, across); });
  conv.y = down.reach;
  conv.x = across.reach;
  repeat(conv.post_ops.bias, conv.output.channels, phases);
  repeat(conv.post_ops.slopes, conv.output.channels, phases);
  const View merged = new_channels_last(shape);
  emit_convolution(std::move(conv), {views.x, merged}, multiply_adds);
  const Operand from = as_images(merged);
  emit(make_depth_to_space(down.spread, across.spread, from.layout, output.layout, machine()), {from}, output);
}

}  // namespace netc::cpu
