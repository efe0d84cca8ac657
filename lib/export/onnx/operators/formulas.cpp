#include <array>

#include "onnx/mapping.h"

// The operators whose sizes are formulas.
namespace netc::onnx {
namespace {

Wire calculated(Arithmetic kind, Wire a, Wire b) {
  constexpr auto kOperators =
      std::to_array<std::string_view>({"Add", "Mul", "Div", "Pow", "Min", "Max", "Greater", "Equal"});
  if (kind == Arithmetic::kSingle) return a;
  if (kind == Arithmetic::kFloor) return call("Floor", {a});
  return to_floats(binary(kOperators[static_cast<int>(kind) - static_cast<int>(Arithmetic::kAdd)], a, b));
}

}  // namespace

Wire formula_value(const Formula& formula, const Node& node, Mapping& m) {
  const auto number = [&](double value) { return m.network.constant(Tensor::filled({1}, static_cast<float>(value))); };
  if (m.is_fixed(formula, node)) return number(formula.value(m.graph.shapes(node.inputs)));
  Wires stack;
  Wires results;
  for (const Token& token : formula.tokens) {
    if (token.kind == Arithmetic::kSize) {
      stack.push_back(to_floats(m.size(node.inputs[token.integer], token.axis)));
    } else if (token.kind == Arithmetic::kEarlier) {
      stack.push_back(results.end()[-token.integer]);
    } else if (token.arguments() == 0) {
      stack.push_back(number(Formula{{token}}.value({})));
    } else {
      const Wire last = stack.back();
      if (token.arguments() == 2) stack.pop_back();
      stack.back() = calculated(token.kind, stack.back(), last);
    }
    results.push_back(stack.back());
  }
  return stack.back();
}

Wire formula_size(const Formula& formula, const Node& node, Mapping& m) {
  if (m.is_fixed(formula, node)) return m.network.integers({formula.size(m.graph.shapes(node.inputs), -1)});
  const Token& first = formula.tokens[0];
  return formula.tokens.size() == 1 ? m.size(node.inputs[first.integer], first.axis)
                                    : to_integers(formula_value(formula, node, m));
}

std::vector<Term> formula_sizes(std::span<const Formula> formulas, const Node& node, Mapping& m) {
  return map_each(formulas, [&](const Formula& formula) { return Term(formula_size(formula, node, m)); });
}

Wires map(const op::Expand& op, const Node& node, Mapping& m) {
  return {expand(m.input(node), formula_sizes(op.formulas, node, m))};
}

Wires map(const op::Slice& op, const Node& node, Mapping& m) {
  const Wire first = formula_size(op.first, node, m);
  const Wire count = formula_size(op.count, node, m);
  if (op.step <= 0) return {gather(m.input(node), range(count) * op.step + first, op.axis)};
  return {call("Slice", {m.input(node), first, first + count * op.step, m.network.integers({op.axis}),
                         m.network.integers({op.step})})};
}

Wires map(const op::Sizes& op, const Node& node, Mapping& m) {
  if (op.formulas.empty()) return {m.network.constant(Tensor::filled({0}, 0))};
  return {concat(map_each(op.formulas, [&](const Formula& formula) { return formula_value(formula, node, m); }), 0)};
}

}  // namespace netc::onnx
