#pragma once

#include <vector>

#include "reference/evaluate.h"
#include "support/catch.h"
#include "support/tensors.h"

namespace netc::test {

// The expected values of these tests are worked out from Caffe's rules, not recorded from this code.
inline void check_gives(const Operator& op, const std::vector<Tensor>& inputs, const std::vector<Tensor>& expected) {
  check_close(reference::evaluate(op, inputs), expected, 1e-6F);
}

}  // namespace netc::test
