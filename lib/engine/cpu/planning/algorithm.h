#pragma once

#include <vector>

#include "planning/layout.h"

namespace netc::cpu {

// The ways to run a convolution. Tuning stores these letters in the user's cache.
enum class Algorithm : char {
  kDirect = 'd',
  kZeroSkipping = 'z',
  kPlanar = 'p',
  kAcrossPixels = 'x',
  kColumnWinograd = 'w',
  kWinograd4 = '4',  // By the span of a patch.
  kWinograd6 = '6',
  kWinograd8 = '8',
  kDirectInt16 = 'D',
  kWinograd4Int16 = 'F',
  kWinograd6Int16 = 'S',
  kWinograd8Int16 = 'E',
};

// What one convolution of a program could have been.
struct Choice {
  std::vector<Algorithm> algorithms;  // Those that suit it, with the quickest by estimate first.
  Range calls;
};

}  // namespace netc::cpu
