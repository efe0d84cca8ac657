#include "onnx_import/size.h"

#include <algorithm>
#include <cmath>

namespace netc::onnx_import {
namespace {

constexpr std::size_t kMaxTokens = 2'000;
constexpr std::size_t kMostRepeats = 10;  // Of those tokens, among the terms of one sum.

void require_short(std::size_t tokens) {
  require(tokens <= kMaxTokens,
          "one of its sizes takes more than {} steps to compute; export the model with fixed sizes", kMaxTokens);
}

bool is_integer(double number) { return number == std::floor(number); }

Token token_of(double number) {
  if (is_integer(number) && std::abs(number) < 0x1p62) return {.integer = static_cast<Index>(number)};
  require(!std::isnan(number), "one of its sizes is not a number");
  return {.kind = Arithmetic::kReal, .real = static_cast<float>(calculate(Arithmetic::kSingle, number, 0))};
}

}  // namespace

Size::Size(Sum sum, bool is_whole, bool may_be_negative)
    : sum_(std::move(sum)), is_whole_(is_whole), may_be_negative_(may_be_negative) {
  std::erase_if(sum_, [](const auto& term) { return term.second == 0; });
  if (const std::optional<double> known = number()) {
    is_whole_ = is_integer(*known);
    may_be_negative_ = !(*known >= 0);
  } else {
    require_short(tokens().size());
  }
}

Size Size::of(ValueId value, Index axis) {
  return Size(Sum{{Product{{Token{Arithmetic::kSize, value, axis}}}, 1}}, true, false);
}

std::optional<double> Size::number() const {
  if (sum_.empty()) return 0;
  return sum_.begin()->first.empty() ? std::optional(sum_.begin()->second) : std::nullopt;
}

Size Size::as_length() const { return Size(sum_, true, false); }

std::vector<Token> Size::tokens() const {
  if (sum_.empty()) return {Token{}};
  std::vector<Token> all;
  for (const auto& [product, coefficient] : sum_) {
    const std::size_t start = all.size();
    if (coefficient != 1 || product.empty()) all.push_back(token_of(coefficient));
    for (const std::vector<Token>& factor : product) {
      const bool follows = all.size() > start;
      all.insert(all.end(), factor.begin(), factor.end());
      if (follows) all.push_back({Arithmetic::kMul});
    }
    if (start > 0) all.push_back({Arithmetic::kAdd});
    require_short(all.size() / kMostRepeats);
  }
  return without_repeats(all);
}

Size Size::opaque(Arithmetic kind, const Size& a, const Size& b) {
  std::vector<Token> all = a.tokens();
  if (Token{kind}.arguments() == 2) std::ranges::copy(b.tokens(), std::back_inserter(all));
  all.push_back({kind});
  const bool is_test = kind >= Arithmetic::kGreater;
  const bool picks = kind == Arithmetic::kMin || kind == Arithmetic::kMax;
  const bool may_be_negative =
      kind == Arithmetic::kMax ? a.may_be_negative_ && b.may_be_negative_ : a.may_be_negative_ || b.may_be_negative_;
  return Size(Sum{{Product{without_repeats(all)}, 1}},
              is_test || kind == Arithmetic::kFloor || (picks && a.is_whole_ && b.is_whole_),
              !is_test && may_be_negative);
}

Size Size::apply(Arithmetic kind, const Size& a, const Size& b) {
  if (a.is_fixed() && b.is_fixed()) return calculate(kind, *a.number(), *b.number());
  if (kind == Arithmetic::kFloor || kind == Arithmetic::kSingle) return a.is_whole_ ? a : opaque(kind, a, b);
  if (kind == Arithmetic::kPow) return opaque(kind, a, b);
  // The rest compare, which a known difference settles, and so does a length against a negative number.
  std::optional<double> lead = (a - b).number();
  const bool picks = kind == Arithmetic::kMin || kind == Arithmetic::kMax;
  const auto is_below = [&](const Size& low, const Size& high) {
    const double known = low.number().value_or(1);
    return !high.may_be_negative_ && (known < 0 || (picks && known == 0));
  };
  if (is_below(a, b) || is_below(b, a)) lead = is_below(a, b) ? -1 : 1;
  if (!lead) return opaque(kind, a, b);
  return !picks ? Size(calculate(kind, *lead, 0)) : (*lead > 0) == (kind == Arithmetic::kMax) ? a : b;
}

Size operator+(const Size& a, const Size& b) {
  Size::Sum sum = a.sum_;
  for (const auto& [product, coefficient] : b.sum_) sum[product] += coefficient;
  return Size(std::move(sum), a.is_whole_ && b.is_whole_, a.may_be_negative_ || b.may_be_negative_);
}

Size operator*(const Size& a, const Size& b) {
  require_short(a.sum_.size() * b.sum_.size());
  Size::Sum sum;
  for (const auto& [left, left_coefficient] : a.sum_) {
    for (const auto& [right, right_coefficient] : b.sum_) {
      Size::Product both;
      std::ranges::merge(left, right, std::back_inserter(both));
      sum[both] += left_coefficient * right_coefficient;
    }
  }
  return Size(std::move(sum), a.is_whole_ && b.is_whole_, a.may_be_negative_ || b.may_be_negative_);
}

Size operator/(const Size& a, const Size& b) {
  if (a.is_fixed() && b.is_fixed()) return *a.number() / *b.number();
  Size quotient = 0;
  Size rest = a;
  // Long division, for as long as it goes in whole numbers.
  for (std::size_t steps = 0; steps <= a.sum_.size() && !rest.sum_.empty() && !b.sum_.empty(); ++steps) {
    const auto& [product, coefficient] = *rest.sum_.begin();
    const auto& [divisor, divisor_coefficient] = *b.sum_.begin();
    if (!std::ranges::includes(product, divisor) || !is_integer(coefficient / divisor_coefficient)) break;
    Size::Product left;
    std::ranges::set_difference(product, divisor, std::back_inserter(left));
    const Size term(Size::Sum{{left, coefficient / divisor_coefficient}});
    quotient = quotient + term;
    rest = rest - term * b;
  }
  if (!rest.sum_.empty()) return Size::opaque(Arithmetic::kDiv, a, b);
  return Size(quotient.sum_, a.is_whole_ && b.is_whole_, a.may_be_negative_ || b.may_be_negative_);
}

Size window_count(const Size& size, Index pad, Index end_pad, Index extent, Index stride, bool rounds_up) {
  const Size count = quotient_up(size + (pad + end_pad - extent + (rounds_up ? stride : 1)), stride);
  return rounds_up ? smaller(count, quotient_up(size + pad, stride)) : count;
}

Size product_of(const Sizes& sizes, Index first, Index last) {
  Size product = 1;
  for (Index i = first; i < std::min(last, std::ssize(sizes)); ++i) product = product * sizes[i];
  return product;
}

}  // namespace netc::onnx_import
