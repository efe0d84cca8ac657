#pragma once

#include <algorithm>
#include <bit>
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

// To the nearest binary16, with ties to even.
inline std::uint16_t float_to_half(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const std::uint32_t sign = (bits >> 16) & 0x8000;
  const std::uint32_t magnitude = bits & 0x7FFFFFFF;
  if (std::isnan(value)) return sign | 0x7E00;
  if (std::abs(value) < 0x1p-14F) return sign | std::lrint(std::abs(value) * 0x1p24F);
  const std::uint32_t rounded = (magnitude + 0xFFF + ((magnitude >> 13) & 1)) >> 13;
  return sign | std::min<std::uint32_t>(rounded - ((127 - 15) << 10), 0x7C00);
}

}  // namespace netc
