#pragma once

#include <array>

#include "cpu/harness.h"

namespace netc::test {

// A way to convolve in int16, and the relative Euclidean error that one layer may have by it.
struct Int16Method {
  cpu::Algorithm algorithm;
  std::string_view kind;  // How its name starts, for a 3x3 kernel.
  Index span;             // Of a patch, or 0.
  float tolerance;
};

// A segment of n inputs is rounded in steps of sqrt(n) / 20400 of their root mean square. For n = 256 that is an error
// of 2.3e-4, and of 3.9e-4 if all round the same way; the weights add a fifth as much. A lost correction or a wrong
// scale gives errors near 1, and a lost channel in 256 gives 6e-2.
inline constexpr Int16Method kInt16Direct{cpu::Algorithm::kDirectInt16, "direct", 0, 5e-4F};

// Winograd's transform back magnifies those errors.
inline constexpr std::array kInt16Methods = {kInt16Direct,
                                             Int16Method{cpu::Algorithm::kWinograd4Int16, "winograd F(2,3)", 4, 7e-4F},
                                             Int16Method{cpu::Algorithm::kWinograd6Int16, "winograd F(4,3)", 6, 2e-3F},
                                             Int16Method{cpu::Algorithm::kWinograd8Int16, "winograd F(6,3)", 8, 4e-3F}};

// For a whole net, whose layers take any of them.
inline constexpr float kAnyInt16Tolerance = kInt16Methods.back().tolerance;

// A weight in fp16 is off by 2^-11 of itself at most, and by 2e-4 on average.
inline constexpr float kHalvesTolerance = 3e-4F;

// The net's input is N x H x W x C. So a layer reads the caller's own values, with nothing between the pixels.
inline ValueId input_with_channels_last(Sketch& net, const Shape& shape) {
  return net.build.transpose(net.input(shape), {0, 3, 1, 2});
}

}  // namespace netc::test
