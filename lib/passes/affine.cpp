#include "passes/affine.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace netc::passes {
namespace {

// The axes of the running value on which the operand has a say. Without broadcasting, a size of 1 has one too.
Shape bound_axes(const Step& step, const Shape& operand) {
  Shape axes;
  for (Index i = 0; i < std::ssize(operand); ++i) {
    if (operand[i] != 1 || !step.broadcast) axes.push_back(step.axis + i);
  }
  return axes;
}

bool fits_float(double value) { return std::abs(value) <= std::numeric_limits<float>::max(); }

// `y` is the operand's value, if there is one.
void apply(const Step& step, double y, double& scale, double& shift) {
  if (step.function == Function::kAdd) {
    shift += step.alpha * y;
    return;
  }
  const bool linear = step.function == Function::kLinear;
  const double factor = linear ? step.alpha : step.function == Function::kMul ? y : 1 / y;
  scale *= factor;
  shift = shift * factor + (linear ? step.beta : 0);
}

}  // namespace

bool Affine::append(const Graph& graph, const Link& link) {
  constexpr std::array kAffineFunctions = {Function::kLinear, Function::kAdd, Function::kMul, Function::kDiv};
  if (std::ranges::count(kAffineFunctions, link.step.function) == 0) return false;

  Affine next = *this;
  std::span<const float> operands;
  if (link.step.has_operand()) {
    const Tensor* operand = graph.constant(link.operand);
    if (operand == nullptr || operand->size() == 0) return false;
    const Shape axes = bound_axes(link.step, operand->shape());
    if (axes.size() > 1 || (axis && !axes.empty() && axes[0] != *axis)) return false;
    if (!axes.empty()) {
      next.axis = axes[0];
      next.scales.resize(operand->size(), scales[0]);
      next.shifts.resize(operand->size(), shifts[0]);
    }
    next.has_values = has_values && operand->has_values();
    if (next.has_values) operands = operand->values();
  }
  for (std::size_t i = 0; i < next.scales.size(); ++i) {
    apply(link.step, operands.empty() ? 1 : operands[i % operands.size()], next.scales[i], next.shifts[i]);
  }
  if (!std::ranges::all_of(next.scales, fits_float) || !std::ranges::all_of(next.shifts, fits_float)) return false;
  *this = std::move(next);
  return true;
}

}  // namespace netc::passes
