#pragma once

#include <cstdint>
#include <random>

#include "base/tensor.h"

namespace netc {

// The same numbers for the same seed, on every machine. The standard fixes an engine's bits, but neither its
// distributions nor the last digit of a logarithm.
class Draws {
 public:
  explicit Draws(std::uint64_t seed) : engine_(seed) {}

  float uniform(float low, float high) { return low + (high - low) * (static_cast<float>(engine_() >> 40) * 0x1p-24F); }

  // The sum of twelve uniform numbers has unit variance, and is normal out to about four deviations.
  float normal(float mean, float deviation) {
    int sum = 0;
    for (std::uint64_t bits : {engine_(), engine_()}) {
      for (int i = 0; i < 6; ++i, bits >>= 10) sum += static_cast<int>(bits & 1023);
    }
    return mean + deviation * (static_cast<float>(sum - 6 * 1023) / 1024);
  }

 private:
  std::mt19937_64 engine_;
};

// `fan` is the number of values that each unit reads or feeds.
// Uniform, with a variance of 1 / fan.
void fill_xavier(Tensor& weights, float fan, Draws& draws);
// Normal, with a variance of 2 / fan.
void fill_msra(Tensor& weights, float fan, Draws& draws);

}  // namespace netc
