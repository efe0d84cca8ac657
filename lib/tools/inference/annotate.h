#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "api/summary.h"

namespace netc {

struct Drawing {
  std::string png;
  std::string subject;  // Such as "the boxes of 'detection_out'".
};

// Shows what a net made of an image. Takes the first of these that its outputs have: boxes, classes, and a map of
// classes or an image. Throws if they have none.
Drawing annotate(const std::filesystem::path& file, const Preprocessor& preprocessor,
                 const std::vector<OutputInfo>& outputs, std::span<const Tensor> tensors,
                 const std::vector<Summary>& summaries, const std::vector<std::string>& labels);

}  // namespace netc
