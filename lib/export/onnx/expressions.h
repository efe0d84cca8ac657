#pragma once

#include <concepts>
#include <vector>

#include "onnx/network.h"

// Shorthand for drawing a network, with NumPy's broadcasting. A *size* is an integer vector of one value. Arithmetic on
// sizes that are known gives a constant, so one formula serves fixed axes and free ones.
namespace netc::onnx {

// A wire, or a number that takes the type of the wire beside it.
class Term {
 public:
  Term(Wire wire) : wire_(wire) {}
  template <class Number>
  requires std::is_arithmetic_v<Number> Term(Number number) : number_(static_cast<double>(number)) {}

  bool is_wire() const { return wire_.network != nullptr; }
  Wire wire() const { return wire_; }
  Wire like(Wire other) const { return is_wire() ? wire_ : other.network->scalar(other.slot().type, number_); }
  // Set for a number, and for a constant integer or size.
  std::optional<Index> known() const;

 private:
  Wire wire_;
  double number_ = 0;
};

// One of the two must be a wire.
Wire binary(std::string_view op, Term a, Term b);

Wire operator+(Term a, Term b);
Wire operator-(Term a, Term b);
Wire operator*(Term a, Term b);
Wire operator/(Term a, Term b);
Wire minimum(Term a, Term b);
inline Wire maximum(Term a, Term b) { return binary("Max", a, b); }
inline Wire greater(Term a, Term b) { return binary("Greater", a, b); }
inline Wire at_least(Term a, Term b) { return binary("GreaterOrEqual", a, b); }
inline Wire both(Wire a, Wire b) { return binary("And", a, b); }
inline Wire where(Wire condition, Wire yes, Term no) { return call("Where", {condition, yes, no.like(yes)}); }

Wire to_floats(Wire x);
// Drops the fraction.
Wire to_integers(Wire x);

// The vector of these sizes.
Wire join(Network& network, const std::vector<Term>& sizes);
// 0, 1 and so on, below the size.
Wire range(Wire size);
Wire filled(Network& network, float value, const std::vector<Term>& sizes);

// As ONNX's Reshape: 0 copies a size, and -1 takes what is left.
Wire reshape(Wire x, const std::vector<Term>& sizes);
Wire expand(Wire x, const std::vector<Term>& sizes);
Wire unsqueeze(Wire x, const Shape& axes);
Wire squeeze(Wire x, Index axis);
inline Wire transpose(Wire x, const Shape& order) { return call("Transpose", {x}, {{"perm", order}}); }
inline Wire concat(const Wires& parts, Index axis) { return call("Concat", parts, {{"axis", axis}}); }
inline Wire gather(Wire x, Wire indices, Index axis = 0) { return call("Gather", {x, indices}, {{"axis", axis}}); }
Wire slice(Wire x, Index axis, Term begin, Term end);
Wires split(Wire x, Index axis, const Shape& sizes);
// `before` and `after` have a size for each axis.
Wire pad(Wire x, std::vector<Term> before, const std::vector<Term>& after, Term value,
         std::string_view mode = "constant");

Wire sum(Wire x, const Shape& axes, bool keep_axes);
// Any other reduction, such as "ReduceMax".
Wire reduce(std::string_view op, Wire x, const Shape& axes, bool keep_axes);

}  // namespace netc::onnx
