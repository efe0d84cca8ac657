#include "reference/samples.h"

#include <algorithm>
#include <cmath>

namespace netc::reference {
namespace {

Sample exact_sample(op::Sampling sampling, Index i, Index inputs, Index outputs) {
  if (sampling == op::Sampling::kNearest) return {i * inputs / outputs, i * inputs / outputs, 0};
  const Index steps = std::max<Index>(outputs - 1, 1);
  const Index low = i * (inputs - 1) / steps;
  return {low, std::min(low + 1, inputs - 1), static_cast<float>(i * (inputs - 1) % steps) / static_cast<float>(steps)};
}

// In float32, as ONNX Runtime has it, so that the same neighbour is the nearest.
float coordinate_of(op::Coordinates rule, float i, float factor, float inputs, float outputs) {
  if (rule == op::Coordinates::kAsymmetric || factor == 1) return i / factor;
  if (rule == op::Coordinates::kCentres) return (i + 0.5F) / factor;
  if (outputs == 1 && rule != op::Coordinates::kHalfPixel) return 0;
  return rule == op::Coordinates::kCorners ? i * (inputs - 1) / (outputs - 1) : (i + 0.5F) / factor - 0.5F;
}

double rounded(op::Rounding rounding, double place) {
  constexpr double kHalf = 0.5 + 1e-6;  // A tie stays one, although float32 has moved it.
  if (rounding == op::Rounding::kDown || rounding == op::Rounding::kHalfUp)
    return std::floor(rounding == op::Rounding::kDown ? place : place + kHalf);
  return std::ceil(rounding == op::Rounding::kUp ? place : place - kHalf);
}

}  // namespace

std::vector<Sample> resize_samples(const op::Resize& op, int side, Index inputs, Index outputs) {
  const auto from = static_cast<float>(inputs);
  const auto to = static_cast<float>(outputs);
  const float factor = op.factors.empty() ? to / from : op.factors[side];
  std::vector<Sample> samples;
  for (Index i = 0; i < outputs; ++i) {
    if (op.coordinates == op::Coordinates::kExact) {
      samples.push_back(exact_sample(op.sampling, i, inputs, outputs));
      continue;
    }
    double place = coordinate_of(op.coordinates, static_cast<float>(i), factor, from, to);
    if (op.sampling == op::Sampling::kNearest) place = rounded(op.rounding, place);
    place = std::clamp(place, 0.0, static_cast<double>(inputs - 1));
    const auto low = static_cast<Index>(place);
    const auto share = static_cast<float>(place - static_cast<double>(low));
    samples.push_back({low, share == 0 ? low : low + 1, share});
  }
  return samples;
}

}  // namespace netc::reference
