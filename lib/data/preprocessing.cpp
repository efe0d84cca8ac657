#include "data/preprocessing.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace netc {

bool Preprocessing::operator==(const Preprocessing& other) const {
  const bool same_mean = mean && other.mean ? mean->shape() == other.mean->shape() &&
                                                  std::ranges::equal(mean->values(), other.mean->values())
                                            : !mean && !other.mean;
  return same_mean && color == other.color && resize == other.resize && scale == other.scale && border == other.border;
}

Tensor as_mean(const Tensor& values) {
  // Three values are the channels' along any axis: Python code keeps them as 1 x 1 x 3, to subtract from a picture.
  Shape shape = values.size() == 3 ? Shape{3} : values.shape();
  const bool has_batch = shape.size() >= 4;
  if (has_batch && shape.front() == 1) shape.erase(shape.begin());
  if (shape.size() == 1) shape.insert(shape.end(), 2, 1);
  if (shape.size() == 2) shape.insert(shape.begin(), 1);
  if (shape.size() == 3) shape.insert(shape.begin() + 1, 1);
  if (shape.size() != 4 || (shape[0] != 1 && shape[0] != 3) || values.size() == 0 ||
      (has_batch && values.shape().front() != 1)) {
    fail(ErrorKind::kInput, "a mean has 1 or 3 values, or is 1 or 3 channels x height x width, but this one is {}",
         to_string(values.shape()));
  }
  if (!std::ranges::all_of(values.values(), [](float value) { return std::isfinite(value); })) {
    fail(ErrorKind::kInput, "the mean holds a value that is NaN or infinite");
  }
  return values.reshaped(shape);
}

}  // namespace netc
