#pragma once

#include <string>
#include <vector>

#include "formats/formats.h"
#include "support/catch.h"
#include "support/tensors.h"

// Small Darknet files. Expected values are worked out from Darknet's rules, not recorded from this code.
namespace netc::test {

// A [net] for an input of this shape, and then the sections. A space stands for a line break.
std::string cfg_text(const Shape& input, std::string sections);
// With the header of version 0.2.
std::string weights_bytes(const std::vector<float>& values);

struct DarknetFiles {
  std::string cfg;
  std::string weights;  // Left out if it is empty.
  ModelOptions options;

  ModelFiles files() const;
  Import import() const { return import_model(files(), options); }
  std::string error() const;
  // The first output on the reference. Fails the test unless fusion leaves it as it is.
  Tensor run(const Tensor& input) const;
};

}  // namespace netc::test
