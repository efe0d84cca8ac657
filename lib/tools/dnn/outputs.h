#pragma once

#include "netc/description.h"

namespace netc::dnn_core {

// How OpenCV gives the top of a layer.
class OutputForm {
 public:
  explicit OutputForm(const SourceLayer& writer);

  // For an output of this shape, and a batch of so many images.
  Shape shape(Shape given, Index images) const;
  // It may write into the output.
  Tensor apply(Tensor output, Index images, bool heads_suppress) const;

 private:
  enum class Kind { kPlain, kChannelsLast, kHead, kDetections };

  Kind kind_ = Kind::kPlain;
  float least_score_ = 0;
  float most_overlap_ = 0;
  Index rows_ = 0;  // For each image.
};

}  // namespace netc::dnn_core
