#include "cpu/planning/emit_convolution.h"

#include <fmt/core.h>

#include <map>

#include "cpu/kernels/direct_method.h"
#include "cpu/kernels/spatial.h"
#include "planning/tuning.h"
#include "planning/winograd.h"

namespace netc::cpu {
namespace {

constexpr Index kMostPlanarChannels = 4;  // So few planes are read in place, as a net's first layer finds them.

double total_cycles(const Estimate& estimate, double weight_bytes_per_cycle) {
  return estimate.unfetching_cycles + overlapped(estimate.cycles - estimate.unfetching_cycles,
                                                 static_cast<double>(estimate.weight_bytes) / weight_bytes_per_cycle);
}

// The input that the convolution reads, padding included, with each stride x stride pixels as one.
Layout blocked_input(const Convolution& conv, Index block) {
  const auto side = [&](const WindowAxis& reach, Index outputs) {
    return ceil_div((outputs - 1) * reach.stride + reach.extent(), block);
  };
  return {conv.input.images, side(conv.y, conv.output.height), side(conv.x, conv.output.width),
          conv.input.channels * block * block};
}

// A strided convolution is an unstrided one, with a smaller kernel, of its input in blocks. This leaves the weights.
Convolution in_blocks(Convolution conv) {
  conv.has_tap = [block = conv.y.stride, taps = conv.y.taps, row = conv.input.channels * conv.y.stride](
                     Index y, Index x, Index input) {
    return y * block + input / row < taps && x * block + input % block < taps;
  };
  conv.input = blocked_input(conv, conv.y.stride);
  conv.y = conv.x = {ceil_div(conv.y.taps, conv.y.stride)};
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

bool has_few_planes(const Convolution& conv) {
  return conv.input.channel_stride != 1 && conv.input.channels <= kMostPlanarChannels;
}

// 0 for an algorithm of another kind.
int winograd_span(Algorithm algorithm) {
  const int digit = static_cast<char>(algorithm) - '0';
  return std::ranges::count(kWinogradSpans, digit) > 0 ? digit : 0;
}

}  // namespace

Operand input_for_direct(Planner& planner, Convolution& conv, const View& x) {
  const bool planar = has_few_planes(conv);
  const Layout needed = blocked_input(conv, 1);
  if (conv.y.pad == 0 && conv.x.pad == 0 && needed.height <= conv.input.height && needed.width <= conv.input.width) {
    return as_images(planar ? x : planner.channels_last(x));
  }
  const Operand padded = emit_pad(planner, conv, x, 1, planar);
  conv.y.pad = conv.x.pad = 0;
  return padded;
}

std::vector<Algorithm> rank_algorithms(const Convolution& conv, const Machine& machine, double weight_bytes_per_cycle) {
  if (is_depthwise(conv.groups, conv.input.channels, conv.output.channels)) return {Algorithm::kDirect};
  std::multimap<double, Algorithm> by_cycles;
  const auto offer = [&](Algorithm algorithm, const std::optional<Estimate>& estimate, double more_cycles = 0) {
    if (estimate) by_cycles.emplace(total_cycles(*estimate, weight_bytes_per_cycle) + more_cycles, algorithm);
  };
  if (conv.input.channels <= kMostPlanarChannels) offer(Algorithm::kPlanar, estimate_planar(conv, machine));
  offer(Algorithm::kColumnWinograd, estimate_column_winograd(conv, machine));
  if (!has_few_planes(conv) && choose_direct_method(conv, true, machine).skips) {
    offer(Algorithm::kZeroSkipping, estimate_direct(conv, true, machine));
  }
  offer(Algorithm::kDirect, estimate_direct(conv, false, machine));

  const bool blocks = suits_blocks(conv);
  const Convolution unstrided = blocks ? in_blocks(conv) : conv;
  const double rearranging =
      blocks || conv.input.channel_stride != 1 ? static_cast<double>(unstrided.input.bytes()) / kFloatBytes : 0;
  for (const Algorithm algorithm : {Algorithm::kWinograd4, Algorithm::kWinograd6, Algorithm::kWinograd8}) {
    offer(algorithm, estimate_winograd(unstrided, winograd_span(algorithm), machine), rearranging);
  }

  const auto is_unwanted = [&](const auto& offered) {
    const bool is_winograd = offered.second == Algorithm::kColumnWinograd || winograd_span(offered.second) > 0;
    return machine.wants_winograd == !is_winograd;
  };
  if (!std::ranges::all_of(by_cycles, is_unwanted)) std::erase_if(by_cycles, is_unwanted);

  std::vector<Algorithm> ranked;
  for (const auto& [cycles, algorithm] : by_cycles) {
    if (cycles <= kHopelessRatio * by_cycles.begin()->first) ranked.push_back(algorithm);
  }
  return ranked;
}

void emit_convolution(Planner& planner, Convolution conv, Algorithm algorithm, const ConvolutionViews& views,
                      Index multiply_adds) {
  Resources& resources = planner.resources();
  const bool depthwise = is_depthwise(conv.groups, conv.input.channels, conv.output.channels);
  const int span = winograd_span(algorithm);
  std::vector<Operand> inputs;
  if (algorithm == Algorithm::kPlanar || algorithm == Algorithm::kColumnWinograd) {
    inputs.push_back(as_images(views.x));
  } else if (span > 0 && suits_blocks(conv)) {
    inputs.push_back(emit_pad(planner, conv, views.x, conv.y.stride, false));
    conv.weights = resources.weights.get(conv.weights, fmt::format("blocks {}", conv.y.stride),
                                         [&] { return weights_in_blocks(conv); });
    conv = in_blocks(std::move(conv));
  } else if (depthwise || span > 0) {
    inputs.push_back(as_images(planner.channels_last(views.x)));
  } else {
    inputs.push_back(input_for_direct(planner, conv, views.x));
  }
  conv.input = inputs[0].layout;
  if (views.residual) inputs.push_back(as_images(*views.residual));

  const auto make_kernel = [&] {
    if (depthwise) return make_depthwise_convolution(conv, resources);
    if (algorithm == Algorithm::kPlanar) return make_planar_convolution(conv, resources);
    if (algorithm == Algorithm::kColumnWinograd) return make_column_winograd(std::move(conv), resources);
    if (span > 0) return make_winograd_convolution(std::move(conv), span, resources);
    return make_direct_convolution(std::move(conv), algorithm == Algorithm::kZeroSkipping, resources);
  };
  planner.emit(make_kernel(), std::move(inputs), as_images(views.output), multiply_adds);
}

}  // namespace netc::cpu
