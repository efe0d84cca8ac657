#pragma once

#include <limits>

namespace netc::cpu::simd {

// What is cheap enough to apply in registers: negative values are scaled, and then all are held between two bounds.
struct Activation {
  static constexpr float kUnbounded = std::numeric_limits<float>::infinity();

  const float* slopes = nullptr;  // By channel, with a vector of slack; or null.
  float lower = -kUnbounded;
  float upper = kUnbounded;
};

}  // namespace netc::cpu::simd
