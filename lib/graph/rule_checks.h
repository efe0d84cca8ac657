#pragma once

#include <fmt/format.h>

#include <cmath>
#include <span>
#include <utility>

#include "base/error.h"
#include "graph/operators.h"

// What the files of shape rules share.
namespace netc::rules {

using Inputs = std::span<const Shape>;
using Shapes = std::vector<Shape>;

// A shape in a message, spelt only if the check fails. Every new input size goes through these rules.
struct Shown {
  const Shape& shape;
};

}  // namespace netc::rules

template <>
struct fmt::formatter<netc::rules::Shown> : formatter<std::string> {
  auto format(netc::rules::Shown shown, format_context& context) const {
    return formatter<std::string>::format(netc::to_string(shown.shape), context);
  }
};

namespace netc::rules {

inline void require_inputs(Inputs inputs, Index least, Index most) {
  require(std::ssize(inputs) >= least && std::ssize(inputs) <= most, "it cannot take {} inputs", inputs.size());
}

inline void require_images(const Shape& x) {
  require(x.size() == 4, "it needs an N x C x H x W input, not {}", Shown{x});
}

inline void require_axis(Index axis, const Shape& x) {
  require(axis >= 0 && axis < std::ssize(x), "its input {} has no axis {}", Shown{x}, axis);
}

// The upper bound keeps products of two attributes from overflowing.
inline void require_sizes(std::string_view what, const Shape& sizes, std::size_t count, Index least) {
  require(sizes.size() == count, "it needs {} values for the {}, not {}", count, what, sizes.size());
  for (const Index size : sizes) {
    require(size >= least && size <= kMaxElements, "the {} is {}, and must be from {} to {}", what, size, least,
            kMaxElements);
  }
}

inline void require_exact(std::string_view what, double largest) {
  require(std::abs(largest) <= kMaxExactInteger, "{} could reach {}, and float32 holds integers exactly only up to {}",
          what, largest, kMaxExactInteger);
}

namespace detection {
Shapes rule(const op::PriorBox& op, Inputs inputs);
Shapes rule(const op::DetectionOutput& op, Inputs inputs);
Shapes rule(const op::YoloOutput& op, Inputs inputs);
Shapes rule(const op::SelectBoxes& op, Inputs inputs);
Shapes rule(const op::Proposal& op, Inputs inputs);
Shapes rule(const op::RoiPool& op, Inputs inputs);
}  // namespace detection

}  // namespace netc::rules
