#include "onnx/expressions.h"

#include <algorithm>

#include "graph/builder.h"

namespace netc::onnx {
namespace {

template <class Fold>
Wire arithmetic(std::string_view op, Term a, Term b, const Fold& fold) {
  const Wire wire = a.is_wire() ? a.wire() : b.wire();
  if (wire.slot().type == Type::kInteger && a.known() && b.known())
    return wire.network->integers({fold(*a.known(), *b.known())});
  return binary(op, a, b);
}

Wire cast(Wire x, Type type) {
  return x.slot().type == type ? x : call("Cast", {x}, {{"to", static_cast<Index>(type)}});
}

}  // namespace

std::optional<Index> Term::known() const {
  if (!is_wire()) return static_cast<Index>(number_);
  const auto* integers = std::get_if<Integers>(&wire_.slot().constant);
  return integers != nullptr && integers->values.size() == 1 ? std::optional(integers->values[0]) : std::nullopt;
}

Wire binary(std::string_view op, Term a, Term b) {
  const Wire model = a.is_wire() ? a.wire() : b.wire();
  return call(op, {a.like(model), b.like(model)});
}

Wire operator+(Term a, Term b) { return arithmetic("Add", a, b, std::plus<>()); }

Wire operator-(Term a, Term b) { return arithmetic("Sub", a, b, std::minus<>()); }

Wire operator*(Term a, Term b) { return arithmetic("Mul", a, b, std::multiplies<>()); }

Wire operator/(Term a, Term b) { return arithmetic("Div", a, b, std::divides<>()); }

Wire minimum(Term a, Term b) { return arithmetic("Min", a, b, std::ranges::min); }

Wire to_floats(Wire x) {
  const std::optional<Index> known = Term(x).known();
  return known ? x.network->constant(Tensor::filled({1}, static_cast<float>(*known))) : cast(x, Type::kFloat);
}

Wire to_integers(Wire x) {
  const auto* tensor = std::get_if<Tensor>(&x.slot().constant);
  const auto fits = [](float value) { return value > -1 && value < static_cast<float>(kMaxElements); };
  if (tensor == nullptr || !std::ranges::all_of(tensor->values(), fits)) return cast(x, Type::kInteger);
  return x.network->constant(Integers{tensor->shape(), {tensor->values().begin(), tensor->values().end()}});
}

Wire join(Network& network, const std::vector<Term>& sizes) {
  Wires parts;
  Shape run;
  for (const Term& size : sizes) {
    if (size.known()) {
      run.push_back(*size.known());
      continue;
    }
    if (!run.empty()) parts.push_back(network.integers(run));
    run.clear();
    parts.push_back(size.wire());
  }
  if (!run.empty() || parts.empty()) parts.push_back(network.integers(run));
  return parts.size() == 1 ? parts.front() : concat(parts, 0);
}

Wire range(Wire size) {
  Network& network = *size.network;
  if (const std::optional<Index> known = Term(size).known()) return network.integers(axis_range(0, *known));
  return call("Range", {network.scalar(Type::kInteger, 0), squeeze(size, 0), network.scalar(Type::kInteger, 1)});
}

Wire filled(Network& network, float value, const std::vector<Term>& sizes) {
  return expand(network.constant(Tensor::filled({1}, value)), sizes);
}

Wire reshape(Wire x, const std::vector<Term>& sizes) { return call("Reshape", {x, join(*x.network, sizes)}); }

Wire expand(Wire x, const std::vector<Term>& sizes) { return call("Expand", {x, join(*x.network, sizes)}); }

Wire unsqueeze(Wire x, const Shape& axes) {
  return axes.empty() ? x : call("Unsqueeze", {x, x.network->integers(axes)});
}

Wire squeeze(Wire x, Index axis) { return call("Squeeze", {x, x.network->integers({axis})}); }

Wire slice(Wire x, Index axis, Term begin, Term end) {
  Network& network = *x.network;
  return call("Slice", {x, join(network, {begin}), join(network, {end}), network.integers({axis})});
}

Wires split(Wire x, Index axis, const Shape& sizes) {
  return call("Split", {x, x.network->integers(sizes)}, {{"axis", axis}}, std::ssize(sizes));
}

Wire pad(Wire x, std::vector<Term> before, const std::vector<Term>& after, Term value, std::string_view mode) {
  before.insert(before.end(), after.begin(), after.end());
  return call("Pad", {x, join(*x.network, before), value.like(x)}, {{"mode", std::string(mode)}});
}

Wire sum(Wire x, const Shape& axes, bool keep_axes) {
  return call("ReduceSum", {x, x.network->integers(axes)}, {{"keepdims", Index{keep_axes}}});
}

Wire reduce(std::string_view op, Wire x, const Shape& axes, bool keep_axes) {
  return call(op, {x}, {{"axes", axes}, {"keepdims", Index{keep_axes}}});
}

}  // namespace netc::onnx
