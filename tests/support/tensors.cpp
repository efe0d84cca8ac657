#include "support/tensors.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "support/catch.h"

namespace netc::test {

Tensor random_tensor(Shape shape, std::uint32_t seed, float low, float high) {
  std::mt19937 random(seed);
  Tensor tensor = Tensor::uninitialized(std::move(shape));
  for (float& value : tensor.writable()) value = low + (high - low) * static_cast<float>(random() >> 8) * 0x1p-24F;
  return tensor;
}

Tensor ramp(Shape shape) {
  Tensor tensor = Tensor::uninitialized(std::move(shape));
  std::iota(tensor.writable().begin(), tensor.writable().end(), 0.0F);
  return tensor;
}

std::vector<float> values_of(const Tensor& tensor) { return {tensor.data(), tensor.data() + tensor.size()}; }

void check_close(const Tensor& got, const Tensor& expected, float tolerance) {
  REQUIRE(got.shape() == expected.shape());
  float largest = 0;
  for (const float value : expected.values()) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  const float limit = tolerance * largest;
  const auto close = [&](float a, float b) {
    return a == b || std::abs(a - b) <= limit || (std::isnan(a) && std::isnan(b));
  };
  const float* end = got.data() + got.size();
  const auto [wrong, right] = std::mismatch(got.data(), end, expected.data(), close);
  if (wrong == end) {
    SUCCEED();
  } else {
    FAIL_CHECK(fmt::format("value {} of {} is {}, and should be within {} of {}", wrong - got.data(),
                           to_string(got.shape()), *wrong, limit, *right));
  }
}

void check_close(std::span<const Tensor> got, std::span<const Tensor> expected, float tolerance) {
  REQUIRE(got.size() == expected.size());
  for (std::size_t i = 0; i < got.size(); ++i) {
    INFO("output " << i);
    check_close(got[i], expected[i], tolerance);
  }
}

}  // namespace netc::test
