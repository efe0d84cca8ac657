#include "compare/measures.h"

#include <algorithm>
#include <cmath>

#include "verify/comparison.h"

namespace netc {

float largest_magnitude(const Tensor& tensor) {
  float largest = 0;
  for (const float value : tensor.values()) largest = std::isnan(value) ? INFINITY : std::max(largest, std::abs(value));
  return largest;
}

void Deviation::add(float got, float wanted) {
  const double difference = distance_between(got, wanted);
  largest_ = std::max(largest_, difference);
  squared_differences_ += difference * difference;
  if (std::isfinite(wanted)) squared_values_ += double{wanted} * wanted;
}

double Deviation::relative() const { return largest_ == 0 ? 0 : std::sqrt(squared_differences_ / squared_values_); }

double relative_error(const Tensor& got, const Tensor& wanted) {
  Deviation deviation;
  const float* next = got.data();
  for (const float value : wanted.values()) deviation.add(*next++, value);
  return deviation.relative();
}

}  // namespace netc
