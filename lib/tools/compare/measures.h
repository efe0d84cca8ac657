#pragma once

#include "base/tensor.h"

namespace netc {

// Infinite if there is a NaN.
float largest_magnitude(const Tensor& tensor);

// Sums up how far values are from those that they stand for.
class Deviation {
 public:
  // Equal values, NaNs too, are no distance apart. Other pairs that are not finite are infinitely far.
  void add(float got, float wanted);

  double largest() const { return largest_; }
  // The norm of the differences, as a share of that of the wanted values.
  double relative() const;

 private:
  double largest_ = 0;
  double squared_differences_ = 0;
  double squared_values_ = 0;
};

// Deviation::relative() of two tensors of one size.
double relative_error(const Tensor& got, const Tensor& wanted);

}  // namespace netc
