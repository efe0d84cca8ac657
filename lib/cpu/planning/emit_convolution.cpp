#include "cpu/planning/emit_convolution.h"

#include <fmt/core.h>

#include "cpu/kernels/spatial.h"
#include "planning/winograd.h"

namespace netc::cpu {
namespace {

constexpr Index kMostPlanarChannels = 4;  // So few planes are read in place, as a net's first layer finds them.

constexpr Index kMostWinogradBytes = Index{1} << 30;  // Of one layer's transformed weights.

double total_cycles(const Estimate& estimate) {
  return overlapped(estimate.cycles, static_cast<double>(estimate.weight_bytes) / Machine::kMemoryBytesPerCycle);
}

// The input that the convolution reads, padding included, with each stride x stride pixels as one.
Layout blocked_input(const Convolution& conv, Index block) {
  const auto side = [&](const Reach& reach, Index outputs) {
    return ceil_div((outputs - 1) * reach.stride + reach.extent(), block);
  };
  return {conv.input.images, side(conv.y, conv.output.height), side(conv.x, conv.output.width),
          conv.input.channels * block * block};
}

// A strided convolution is an unstrided one, with a smaller kernel, of its input in blocks. This leaves the weights.
Convolution in_blocks(Convolution conv) {
  conv.input = blocked_input(conv, conv.y.stride);
  conv.y = conv.x = {ceil_div(conv.y.taps, conv.y.stride)};
  conv.expects_zeros = false;
  return conv;
}

bool suits_blocks(const Convolution& conv) {
  return conv.groups == 1 && conv.y.stride > 1 && conv.y.stride == conv.x.stride && conv.y.taps == conv.x.taps &&
         conv.y.taps > 2 * conv.y.stride && conv.y.dilation == 1 && conv.x.dilation == 1;
}

Tensor weights_in_blocks(const Convolution& conv) {
  const Index block = conv.y.stride;
  const Index taps = ceil_div(conv.y.taps, block);
  const Index inputs = conv.input.channels;
  Tensor result = Tensor::filled({conv.output.channels, block * block * inputs, taps, taps}, 0);
  const float* weight = conv.weights.data();
  for (Index filter = 0; filter < conv.output.channels * inputs; ++filter) {
    for (Index y = 0; y < conv.y.taps; ++y) {
      for (Index x = 0; x < conv.x.taps; ++x) {
        const Index channel = ((filter / inputs * block + y % block) * inputs + filter % inputs) * block + x % block;
        result.writable()[(channel * taps + y / block) * taps + x / block] = *weight++;
      }
    }
  }
  return result;
}

Operand emit_pad(Planner& planner, const Convolution& conv, const View& x, Index block, bool planar) {
  const Layout size = blocked_input(conv, block);
  const Shape shape{size.images, size.channels, size.height, size.width};
  check_shape(shape);
  const Operand padded = as_images(
      planar ? planner.new_plain({size.images, size.height, size.channels, size.width}).transposed({0, 2, 1, 3})
             : planner.new_channels_last(shape));
  const Operand input = as_images(x);
  planner.emit(
      make_pad({block, block, conv.y.pad}, {block, block, conv.x.pad}, input.layout, padded.layout, planner.machine()),
      {input}, padded);
  return padded;
}

struct Algorithm {
  int winograd_span = 0;  // 0 for the direct kernel.
  bool in_blocks = false;
};

Algorithm choose_algorithm(const Convolution& conv, const Machine& machine) {
  Algorithm best;
  double least = total_cycles(estimate_direct(conv, machine));
  const bool blocks = suits_blocks(conv);
  const Convolution candidate = blocks ? in_blocks(conv) : conv;
  const double rearranging =
      blocks || conv.input.channel_stride != 1 ? static_cast<double>(candidate.input.bytes()) / kFloatBytes : 0;
  for (const int span : kWinogradSpans) {
    const std::optional<Estimate> estimate = estimate_winograd(candidate, span, machine);

    if (!estimate || estimate->weight_bytes > kMostWinogradBytes || total_cycles(*estimate) + rearranging >= least)
      continue;
    least = total_cycles(*estimate) + rearranging;
    best = {span, blocks};
  }
  return best;
}

Operand input_for_direct(Planner& planner, Convolution& conv, const View& x) {
  const bool planar = x.strides[1] != 1 && x.shape[1] > 1 && x.shape[1] <= kMostPlanarChannels;
  if (planar) conv.expects_zeros = false;
  const Layout needed = blocked_input(conv, 1);
  if (conv.y.pad == 0 && conv.x.pad == 0 && needed.height <= conv.input.height && needed.width <= conv.input.width) {
    return as_images(planar ? x : planner.channels_last(x));
  }
  const Operand padded = emit_pad(planner, conv, x, 1, planar);
  conv.y.pad = conv.x.pad = 0;
  return padded;
}

}  // namespace

void emit_convolution(Planner& planner, Convolution conv, const ConvolutionViews& views, Index multiply_adds) {
  const Operand output = as_images(views.output);
  conv.input = as_images(views.x).layout;
  conv.output = output.layout;
  const bool depthwise = is_depthwise(conv.groups, conv.input.channels, conv.output.channels);
  const Algorithm algorithm = depthwise ? Algorithm{} : choose_algorithm(conv, planner.machine());
  Resources& resources = planner.resources();

  if (algorithm.winograd_span == 0 && conv.input.channels <= kMostPlanarChannels &&
      estimate_planar(conv, planner.machine())) {
    return planner.emit(make_planar_convolution(std::move(conv), resources), {as_images(views.x)}, output,
                        multiply_adds);
  }
  std::vector<Operand> inputs;
  if (algorithm.in_blocks) {
    inputs.push_back(emit_pad(planner, conv, views.x, conv.y.stride, false));
    conv.weights = resources.weights.get(conv.weights, fmt::format("blocks {}", conv.y.stride),
                                         [&] { return weights_in_blocks(conv); });
    conv = in_blocks(std::move(conv));
  } else if (depthwise || algorithm.winograd_span > 0) {
    inputs.push_back(as_images(planner.channels_last(views.x)));
  } else {
    inputs.push_back(input_for_direct(planner, conv, views.x));
  }
  conv.input = inputs[0].layout;
  if (views.residual) inputs.push_back(as_images(*views.residual));

  KernelPtr kernel = depthwise ? make_depthwise_convolution(std::move(conv), resources)
                     : algorithm.winograd_span > 0
                         ? make_winograd_convolution(std::move(conv), algorithm.winograd_span, resources)
                         : make_direct_convolution(std::move(conv), resources);
  planner.emit(std::move(kernel), std::move(inputs), output, multiply_adds);
}

}  // namespace netc::cpu
