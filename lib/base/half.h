#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

namespace netc {

// From IEEE 754 binary16, exactly.
inline float half_to_float(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 0x1F;
  const auto fraction = static_cast<float>(bits & 0x3FF);
  float magnitude = exponent == 0 ? fraction * 0x1p-24F : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 0x1F) magnitude = fraction == 0 ? std::numeric_limits<float>::infinity() : std::nanf("");
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

}  // namespace netc
