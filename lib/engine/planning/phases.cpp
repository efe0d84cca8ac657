#include "planning/phases.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

namespace netc {
namespace {

Tensor phase_weights(const Tensor& weights, Index groups, const StridePhase& y, const StridePhase& x) {
  const Shape& shape = weights.shape();
  const Index inputs = shape[0] / groups;
  Tensor result = Tensor::uninitialized({groups * shape[1], inputs, y.reach.taps, x.reach.taps});
  float* next = result.writable().data();
  for (Index output = 0; output < groups * shape[1]; ++output) {
    for (Index input = 0; input < inputs; ++input) {
      const float* filter =
          weights.data() + ((output / shape[1] * inputs + input) * shape[1] + output % shape[1]) * shape[2] * shape[3];
      for (const Index row : y.taps) {
        for (const Index column : x.taps) *next++ = row < 0 || column < 0 ? 0 : filter[row * shape[3] + column];
      }
    }
  }
  return result;
}

}  // namespace

StridePhase phase_of(const WindowAxis& transposed, Index size, Index first) {
  const auto [kernel, stride, pad, dilation] = transposed;
  StridePhase phase{.reach = {.dilation = dilation / std::gcd(stride, dilation)},
                    .outputs = ceil_div(size - first, stride)};
  for (Index tap = kernel - 1; tap >= 0; --tap) {
    const Index distance = first + pad - tap * dilation;
    if (distance % stride != 0) continue;
    if (phase.taps.empty()) phase.reach.pad = -distance / stride;
    phase.taps.push_back(tap);
  }
  if (phase.taps.empty()) {
    phase.taps.push_back(-1);
    phase.reach.pad = phase.outputs;  // It reads only padding, since zero times a NaN would be NaN.
  }
  phase.reach.taps = std::ssize(phase.taps);
  return phase;
}

Convolution phase_convolution(Convolution transposed, const StridePhase& down, const StridePhase& across,
                              WeightCache<>& cache) {
  const std::string form =
      fmt::format("phase {} {} x {}", transposed.groups, fmt::join(down.taps, ","), fmt::join(across.taps, ","));
  transposed.weights = cache.get(transposed.weights, form,
                                 [&] { return phase_weights(transposed.weights, transposed.groups, down, across); });
  transposed.y = down.reach;
  transposed.x = across.reach;
  return transposed;
}

}  // namespace netc
