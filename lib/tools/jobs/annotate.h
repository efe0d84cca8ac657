#pragma once

#include <span>
#include <string>

#include "api/summary.h"

namespace netc {

struct Drawing {
  Picture picture;
  std::string subject;  // Such as "the boxes of 'detection_out'".
};

// Shows what a net made of a picture. Takes the first of these that its outputs have: boxes, classes, and a map of
// classes or a picture. Throws if they have none.
Drawing annotate(Picture picture, const Preprocessor& preprocessor, const std::vector<OutputInfo>& outputs,
                 std::span<const Tensor> tensors, const SummaryOptions& options);

}  // namespace netc
