#include "graph/formula.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "base/error.h"

namespace netc {

double calculate(Arithmetic kind, double a, double b) {
  switch (kind) {
    case Arithmetic::kFloor:
      return std::floor(a);
    case Arithmetic::kSingle:
      return std::abs(a) > std::numeric_limits<float>::max() ? a * HUGE_VAL : static_cast<float>(a);
    case Arithmetic::kAdd:
      return a + b;
    case Arithmetic::kMul:
      return a * b;
    case Arithmetic::kDiv:
      return a / b;
    case Arithmetic::kPow:
      return std::pow(a, b);
    case Arithmetic::kMin:
      return std::min(a, b);
    case Arithmetic::kMax:
      return std::max(a, b);
    case Arithmetic::kGreater:
      return a > b ? 1 : 0;
    default:
      return a == b ? 1 : 0;
  }
}

double Formula::value(std::span<const Shape> inputs) const {
  std::vector<double> stack;
  std::vector<double> results;
  for (const Token& token : tokens) {
    require(std::ssize(stack) >= token.arguments(), "a formula lacks an argument");
    if (token.kind == Arithmetic::kSize) {
      require(token.integer >= 0 && token.integer < std::ssize(inputs) && token.axis >= 0 &&
                  token.axis < std::ssize(inputs[token.integer]),
              "a formula names an axis that its inputs lack");
      stack.push_back(static_cast<double>(inputs[token.integer][token.axis]));
    } else if (token.kind == Arithmetic::kEarlier) {
      require(token.integer >= 1 && token.integer <= std::ssize(results), "a formula names a step that it lacks");
      stack.push_back(results.end()[-token.integer]);
    } else if (token.arguments() == 0) {
      stack.push_back(token.kind == Arithmetic::kReal ? token.real : static_cast<double>(token.integer));
    } else {
      const double last = stack.back();
      if (token.arguments() == 2) stack.pop_back();
      stack.back() = calculate(token.kind, stack.back(), last);
    }
    results.push_back(stack.back());
  }
  require(stack.size() == 1, "a formula does not give one number");
  return stack[0];
}

Index Formula::size(std::span<const Shape> inputs, Index least) const {
  const double number = value(inputs);
  require(number >= static_cast<double>(least) && number <= kMaxElements && number == std::floor(number),
          "one of its sizes comes to {}, and must be an integer from {} to {}", number, least, kMaxElements);
  return static_cast<Index>(number);
}

std::vector<Token> without_repeats(const std::vector<Token>& tokens) {
  struct Part {
    Index start;  // Of its tokens among those that are kept.
    Index place;  // Of the kept token that first computes it.
  };
  std::vector<Token> kept;
  std::vector<Part> stack;
  Shape places;
  std::map<std::pair<Token, std::array<Index, 2>>, Index> known;
  for (const Token& token : tokens) {
    const Index next = std::ssize(kept);
    Part part{next, next};
    std::array<Index, 2> arguments{};
    for (int i = 0; i < token.arguments(); ++i, stack.pop_back()) {
      arguments[i] = stack.back().place;
      part.start = stack.back().start;
    }
    part.place = token.kind == Arithmetic::kEarlier ? places.end()[-token.integer]
                                                    : known.try_emplace({token, arguments}, next).first->second;
    if (part.place != next) kept.resize(part.start);
    kept.push_back(part.place == next ? token : Token{Arithmetic::kEarlier, part.start - part.place});
    stack.push_back(part);
    places.push_back(part.place);
  }
  return kept;
}

Shape sizes_from(const Formulas& formulas, std::span<const Shape> inputs) {
  return map_each(formulas, [&](const Formula& formula) { return formula.size(inputs); });
}

}  // namespace netc
