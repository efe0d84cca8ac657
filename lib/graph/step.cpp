#include "graph/step.h"

#include <algorithm>

#include "base/error.h"

namespace netc {

Index operand_count(const Steps& steps) { return std::ranges::count_if(steps, &Step::has_operand); }

Shape operand_strides(const Step& step, const Shape& value, const Shape& operand) {
  const auto mismatch = [&] {
    fail(ErrorKind::kModel, "the shape {} does not match {}{}", to_string(operand), to_string(value),
         step.axis == 0 ? "" : fmt::format(" from axis {} on", step.axis));
  };
  if (step.axis < 0 || step.axis > std::ssize(value) - std::ssize(operand)) mismatch();
  const Shape dense = dense_strides(operand);
  Shape strides(value.size(), 0);
  for (Index i = 0; i < std::ssize(operand); ++i) {
    if (operand[i] != value[step.axis + i] && !(step.broadcast && operand[i] == 1)) mismatch();
    if (operand[i] != 1) strides[step.axis + i] = dense[i];
  }
  return strides;
}

}  // namespace netc
