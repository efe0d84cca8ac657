#pragma once

#include <array>
#include <compare>
#include <span>
#include <vector>

#include "base/shape.h"
#include "graph/fields.h"

namespace netc {

// Up to this, float32 holds every integer.
inline constexpr Index kMaxExactInteger = Index{1} << 24;

// Each takes its arguments from a stack of doubles, the second from the top, and leaves its result there.
enum class Arithmetic {
  kInteger,  // `integer`
  kReal,     // `real`
  kSize,     // Of `axis`, in the input of the node whose number is `integer`.
  kEarlier,  // The result of the token that lies `integer` places before this one.
  kFloor,    // The first with one argument.
  kSingle,   // Rounds to float32.
  kAdd,      // The first with two.
  kMul,
  kDiv,
  kPow,
  kMin,
  kMax,
  kGreater,  // 1 or 0, as is the next.
  kEqual,
};

constexpr auto names(Arithmetic) {
  return std::to_array<std::string_view>({"integer", "real", "size", "earlier", "floor", "single", "add", "mul", "div",
                                          "pow", "min", "max", "greater", "equal"});
}

struct Token {
  Arithmetic kind = Arithmetic::kInteger;
  Index integer = 0;
  Index axis = 0;
  float real = 0;

  int arguments() const { return kind >= Arithmetic::kAdd ? 2 : kind >= Arithmetic::kFloor ? 1 : 0; }
  auto operator<=>(const Token&) const = default;

  static constexpr auto fields() {
    return std::tuple{field("kind", &Token::kind), field("integer", &Token::integer), field("axis", &Token::axis),
                      field("real", &Token::real)};
  }
};

// A number that follows from the sizes of a node's inputs, in postfix order.
struct Formula {
  std::vector<Token> tokens;

  // These throw if it is malformed, and the second also unless it gives an integer from `least` to kMaxElements.
  double value(std::span<const Shape> inputs) const;
  Index size(std::span<const Shape> inputs, Index least = 0) const;

  static constexpr auto fields() { return std::tuple{field("tokens", &Formula::tokens)}; }
};

using Formulas = std::vector<Formula>;

// For a kind that takes arguments. One that takes a single argument ignores `b`.
double calculate(Arithmetic kind, double a, double b);

// The same number, with each part computed only once. Equal expressions give equal lists, however they share parts.
std::vector<Token> without_repeats(const std::vector<Token>& tokens);

Shape sizes_from(const Formulas& formulas, std::span<const Shape> inputs);

}  // namespace netc
