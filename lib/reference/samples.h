#pragma once

#include <vector>

#include "graph/operators.h"

// Where a Resize reads, for the reference and for tuned code alike.
namespace netc::reference {

// An output position lies `share` of the way from input `low` to input `high`.
struct Sample {
  Index low;
  Index high;
  float share;
};

// One for each output. `side` is 0 for the height and 1 for the width.
std::vector<Sample> resize_samples(const op::Resize& op, int side, Index inputs, Index outputs);

}  // namespace netc::reference
