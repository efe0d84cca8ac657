#pragma once

#include <optional>

#include "gradient/tape.h"

namespace netc::gradient {

// What standardize_over leaves in a graph.
struct Standardization {
  ValueId x = 0;
  ValueId inverse_deviation = 0;
  Shape axes;
};

// Of a product, if it is x less its mean, times a multiple of the inverse deviation that nothing else reads.
std::optional<Standardization> find_standardization(const Tape& tape, ValueId centred, ValueId factor);

}  // namespace netc::gradient
