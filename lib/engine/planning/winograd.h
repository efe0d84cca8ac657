#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/shape.h"

// Winograd's minimal filtering: a patch of span x span inputs gives span - kernel + 1 outputs a side from
// span x span products. The polynomials are evaluated at 0, at pairs +p and -p, and at infinity, in that order.
namespace netc {

inline constexpr std::array<int, 3> kWinogradSpans = {4, 6, 8};

// Points whose powers stay near 1 lose the least precision.
constexpr double winograd_point(int span, int pair) {
  constexpr double kPoints[3][3] = {{1}, {0.625, 1.5}, {0.5, 1, 2}};
  return kPoints[span / 2 - 2][pair];
}

// span x kernel.
std::vector<float> winograd_weight_matrix(int span, int kernel);

// span x span.
std::vector<float> winograd_input_matrix(int span);
// side x span, for `side` outputs.
std::vector<float> winograd_output_matrix(int span, int side);

// Where the patches' outputs start along one axis. With a dilation they interleave.
std::vector<Index> patch_starts(Index size, Index side, Index dilation);

// The transforms spread each input's rounding error, and any NaN, over its whole patch. So a patch is convolved
// directly if its energy, the sum of its squares, is not finite or is over this many times that of a quiet window.
// Every window holds an aligned block of 2x2 inputs, whose energy stands for it. Blocks in the padding count only
// if the convolution pads widely, since every window otherwise holds one that is not.
inline constexpr float kOutlierRatio = 1024;

// Of an even sample of the weights.
float mean_square(std::span<const float> weights);

// The energy that any patch may have, as its error is then small beside a typical bias. It is finite.
float harmless_energy(std::span<const float> bias, float mean_square_weight);

}  // namespace netc
