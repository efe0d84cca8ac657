#pragma once

#include <array>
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

}  // namespace netc
