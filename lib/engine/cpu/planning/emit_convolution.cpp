#include "cpu/planning/emit_convolution.h"

#include <map>

#include "cpu/kernels/int16.h"
#include "cpu/kernels/pointwise.h"
#include "cpu/planning/convolution_input.h"
#include "planning/tuning.h"

namespace netc::cpu {
namespace {

using MaybeEstimate = std::optional<Estimate>;

struct Method {
  Algorithm algorithm;
  NumberType type;  // Of its products.
  bool is_winograd;
  // With whatever has to be done to the input. Nothing if the convolution does not suit.
  MaybeEstimate (*estimate)(const Convolution&, const Machine&);
  Operand (*input)(Planner&, Convolution&, const View&);
  KernelPtr (*make)(const Convolution&, Resources&);
  bool gives_planes = false;
};

Operand input_as_it_lies(Planner& /*planner*/, Convolution& /*conv*/, const View& x) { return as_images(x); }

MaybeEstimate with_preparation(MaybeEstimate estimate, double cycles) {
  if (estimate) {
    estimate->cycles += cycles;
    estimate->unfetching_cycles += cycles;
  }
  return estimate;
}

MaybeEstimate estimate_with_quantizing(const Convolution& conv, const Machine& machine) {
  if (has_few_planes(conv)) return {};
  return with_preparation(estimate_int16(conv, machine),
                          static_cast<double>(quantized_pixels(conv) * conv.groups) *
                              Segments(conv.group_inputs()).quantizing_cycles(conv.group_outputs(), machine));
}

MaybeEstimate estimate_across_pixels(const Convolution& conv, const Machine& machine) {
  const Index outputs = conv.output.channels;
  return with_preparation(
      estimate_pixel_convolution(conv, machine),
      planes_cycles(conv, machine) +
          (outputs > kMostPlanarChannels ? transposing_cycles(conv.output.pixels(), outputs, machine) : 0));
}

template <int kSpan, NumberType kType>
constexpr Method winograd_method(Algorithm algorithm) {
  const auto estimate = [](const Convolution& conv, const Machine& machine) {
    const Convolution plain = unstrided(conv);
    const bool rearranges = plain.y.stride != conv.y.stride || conv.input.channel_stride != 1;
    return with_preparation(estimate_winograd(plain, {kSpan, kType}, machine),
                            rearranges ? static_cast<double>(plain.input.bytes()) / kFloatBytes : 0);
  };
  const auto make = [](const Convolution& conv, Resources& resources) {
    return make_winograd_convolution(conv, {kSpan, kType}, resources);
  };
  return {algorithm, kType, true, estimate, unstrided_input, make};
}

constexpr Method kMethods[] = {
    {Algorithm::kPlanar, NumberType::kFp32, false,
     [](const Convolution& conv, const Machine& machine) {
       return conv.input.channels <= kMostPlanarChannels ? estimate_planar(conv, machine) : std::nullopt;
     },
     input_as_it_lies, make_planar_convolution},
    {Algorithm::kAcrossPixels, NumberType::kFp32, false, estimate_across_pixels, planes_input, make_pixel_convolution,
     true},
    {Algorithm::kColumnWinograd, NumberType::kFp32, true, estimate_column_winograd, input_as_it_lies,
     make_column_winograd},
    {Algorithm::kZeroSkipping, NumberType::kFp32, false,
     [](const Convolution& conv, const Machine& machine) {
       return has_few_planes(conv) ? std::nullopt : estimate_skipping(conv, machine);
     },
     padded_input, make_skipping_convolution},
    {Algorithm::kDirect, NumberType::kFp32, false,
     [](const Convolution& conv, const Machine& machine) { return MaybeEstimate(estimate_dense(conv, machine)); },
     padded_input, make_dense_convolution},
    winograd_method<4, NumberType::kFp32>(Algorithm::kWinograd4),
    winograd_method<6, NumberType::kFp32>(Algorithm::kWinograd6),
    winograd_method<8, NumberType::kFp32>(Algorithm::kWinograd8),
    {Algorithm::kDirectInt16, NumberType::kInt16, false, estimate_with_quantizing, quantized_input,
     make_int16_convolution},
    winograd_method<4, NumberType::kInt16>(Algorithm::kWinograd4Int16),
    winograd_method<6, NumberType::kInt16>(Algorithm::kWinograd6Int16),
    winograd_method<8, NumberType::kInt16>(Algorithm::kWinograd8Int16),
};

double total_cycles(const Estimate& estimate, double weight_bytes_per_cycle) {
  return estimate.unfetching_cycles + overlapped(estimate.cycles - estimate.unfetching_cycles,
                                                 static_cast<double>(estimate.weight_bytes) / weight_bytes_per_cycle);
}

}  // namespace

std::vector<Algorithm> rank_algorithms(const Convolution& conv, const Machine& machine, double weight_bytes_per_cycle) {
  std::multimap<double, const Method*> by_cycles;
  for (const Method& method : kMethods) {
    if (method.type != NumberType::kFp32 && !machine.is_fast) continue;
    constexpr double kLeastGain = 1.07;  // That is worth a layer's precision.
    const double handicap = method.type == NumberType::kFp32 ? 1 : kLeastGain;
    const MaybeEstimate estimate = method.estimate(conv, machine);
    if (estimate && method.algorithm == machine.wanted_algorithm) return {method.algorithm};
    if (estimate) by_cycles.emplace(handicap * total_cycles(*estimate, weight_bytes_per_cycle), &method);
  }
  const auto is_unwanted = [&](const auto& offered) { return machine.wants_winograd == !offered.second->is_winograd; };
  if (!std::ranges::all_of(by_cycles, is_unwanted)) std::erase_if(by_cycles, is_unwanted);

  std::vector<Algorithm> ranked;
  for (const auto& [cycles, method] : by_cycles) {
    if (cycles <= kHopelessRatio * by_cycles.begin()->first) ranked.push_back(method->algorithm);
  }
  return ranked;
}

View emit_convolution(Planner& planner, Convolution conv, Algorithm algorithm, const ConvolutionViews& views,
                      Index multiply_adds) {
  const Method& method = *std::ranges::find(kMethods, algorithm, &Method::algorithm);
  std::vector<Operand> inputs{method.input(planner, conv, views.x)};
  conv.input = inputs[0].layout;
  if (views.residual) inputs.push_back(as_images(*views.residual));
  View output = method.gives_planes ? planner.new_planar_rows(views.output.shape) : views.output;
  planner.emit(method.make(conv, planner.resources()), std::move(inputs), as_images(output), multiply_adds);
  if (views.may_move && conv.output.channels <= kMostPlanarChannels) return output;
  planner.copy(output, views.output);
  return views.output;
}

}  // namespace netc::cpu
