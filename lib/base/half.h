#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace netc {

// From IEEE 754 binary16, exactly.
inline float half_to_float(std::uint16_t bits) {
  const std::uint32_t magnitude = bits & 0x7FFF;
  const std::uint32_t exponent_gain = magnitude >= 0x7C00 ? 255 - 31 : 127 - 15;
  const std::uint32_t normal = (magnitude << 13) + (exponent_gain << 23);
  const auto denormal = std::bit_cast<std::uint32_t>(static_cast<float>(bits & 0x3FF) * 0x1p-24F);
  return std::bit_cast<float>((magnitude < 0x400 ? denormal : normal) | (bits & 0x8000U) << 16);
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
