#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/tensor.h"

namespace netc::test {

// Uniform from `low` to `high`, and the same on every machine.
Tensor random_tensor(Shape shape, std::uint32_t seed, float low = -1, float high = 1);

// 0, 1, 2 and so on.
Tensor ramp(Shape shape);

// A copy that Catch can compare and print.
std::vector<float> values_of(const Tensor& tensor);

// Fails the test unless the shapes are equal and no value is off by more than `tolerance` times the largest expected.
// Values that are not finite must agree.
void check_close(const Tensor& got, const Tensor& expected, float tolerance = 1e-4F);
void check_close(std::span<const Tensor> got, std::span<const Tensor> expected, float tolerance = 1e-4F);

}  // namespace netc::test
