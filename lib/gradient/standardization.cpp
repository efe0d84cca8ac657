#include "gradient/standardization.h"

namespace netc::gradient {
namespace {

// The first input of the value's writer, if that is this one step.
std::optional<ValueId> before_step(const Tape& tape, ValueId value, Function function, float alpha) {
  const Node* writer = tape.step_writer(value, function);
  if (writer == nullptr) return {};
  const Step& step = std::get<op::Elementwise>(writer->op).steps[0];
  return step.alpha == alpha && step.axis == 0 ? std::optional(writer->inputs[0]) : std::nullopt;
}

const op::Reduce* as_mean(const Node* node) {
  const auto* reduce = node == nullptr ? nullptr : std::get_if<op::Reduce>(&node->op);
  return reduce != nullptr && reduce->method == op::Reduction::kMean && reduce->keep_axes ? reduce : nullptr;
}

bool is_multiple(const Tape& tape, ValueId value) {
  const Node* writer = tape.writer(value);
  return writer != nullptr &&
         (std::holds_alternative<op::Reshape>(writer->op) || tape.step_writer(value, Function::kMul) != nullptr);
}

}  // namespace

std::optional<Standardization> find_standardization(const Tape& tape, ValueId centred, ValueId factor) {
  const std::optional<ValueId> x = before_step(tape, centred, Function::kAdd, -1);
  if (!x) return {};
  const Node* mean = tape.writer(tape.writer(centred)->inputs[1]);
  if (as_mean(mean) == nullptr || mean->inputs[0] != *x) return {};

  while (tape.is_read_once(factor) && is_multiple(tape, factor)) factor = tape.writer(factor)->inputs[0];
  const std::optional<ValueId> padded = before_step(tape, factor, Function::kPow, -0.5F);
  if (!padded || !tape.is_read_once(factor)) return {};
  const Node* variance = tape.writer(before_step(tape, *padded, Function::kLinear, 1).value_or(*padded));
  if (as_mean(variance) == nullptr || as_mean(variance)->axes != as_mean(mean)->axes) return {};
  const Node* square = tape.step_writer(variance->inputs[0], Function::kMul);
  if (square == nullptr || square->inputs != Values{centred, centred}) return {};
  return Standardization{*x, factor, as_mean(mean)->axes};
}

}  // namespace netc::gradient
