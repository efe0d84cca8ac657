#pragma once

#include <optional>
#include <vector>

#include "passes/chain.h"

namespace netc::passes {

// scale * x + shift, with one pair for each position on an axis, or one for all.
struct Affine {
  std::optional<Index> axis;
  std::vector<double> scales = {1};
  std::vector<double> shifts = {0};
  bool has_values = true;  // False if it comes from a shape-only constant.

  // Makes this also do what the link does, and returns true. Returns false, with nothing changed, if the link is not
  // affine, follows another axis, or would take a number out of float32's range.
  bool append(const Graph& graph, const Link& link);
};

}  // namespace netc::passes
