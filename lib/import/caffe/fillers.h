#pragma once

#include <optional>

#include "base/tensor.h"
#include "caffe.pb.h"

namespace netc::caffe {

// Where a blob's values come from if no file holds them.
struct Filler {
  const pb::FillerParameter* written = nullptr;  // Null if the prototxt has none.
  std::optional<float> otherwise;                // Without either, the values are xavier's.
  bool is_bias = false;

  // Whether the prototxt states the very values.
  bool is_exact() const {
    return written != nullptr && (written->type() == "constant" || written->type() == "bilinear");
  }
  // Whether it makes a filter, a matrix or a scale all zeros. Zeros suit only what is added, and PReLU's slopes.
  bool erases_input() const {
    return is_exact() && written->type() == "constant" && written->value() == 0 && !is_bias &&
           otherwise.value_or(1) == 1;
  }
};

// An accessor gives the default instance for a filler that is not written.
Filler weight_filler(const pb::FillerParameter& field, std::optional<float> otherwise = {});
Filler bias_filler(const pb::FillerParameter& field);

// The same bytes for the same seed, on every machine.
Tensor fill(const Shape& shape, const Filler& filler, std::uint64_t seed);

}  // namespace netc::caffe
