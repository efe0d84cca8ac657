#pragma once

#include <span>

#include "base/tensor.h"
#include "graph/operators.h"

namespace netc::reference {

// Has the user's code fill the outputs, which have the shapes of its rule.
void run_custom(const op::Custom& op, std::span<const Tensor> inputs, std::span<Tensor> outputs);

}  // namespace netc::reference
