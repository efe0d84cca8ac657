#pragma once

#include <map>
#include <optional>
#include <vector>

#include "graph/graph.h"

namespace netc::onnx_import {

// A number that may depend on free axes. It is kept as a polynomial, so that equal sizes mostly compare equal, and
// those that cancel become numbers.
class Size {
 public:
  template <class Number>
  requires std::is_arithmetic_v<Number> Size(Number number) : Size(Sum{{{}, static_cast<double>(number)}}) {}

  // The size of a value's axis.
  static Size of(ValueId value, Index axis);
  // Any other arithmetic than the operators'.
  static Size apply(Arithmetic kind, const Size& a, const Size& b = 0);

  // Nothing if it depends on a free axis.
  std::optional<double> number() const;
  bool is_fixed() const { return number().has_value(); }
  bool is_whole() const { return is_whole_; }
  bool may_be_negative() const { return may_be_negative_; }
  // For one that is known to be the size of an axis.
  Size as_length() const;
  // Its kSize tokens name values, and not inputs.
  std::vector<Token> tokens() const;

  bool operator==(const Size& other) const { return sum_ == other.sum_; }
  friend Size operator+(const Size& a, const Size& b);
  friend Size operator*(const Size& a, const Size& b);
  friend Size operator-(const Size& a, const Size& b) { return a + b * -1; }
  // Without rounding.
  friend Size operator/(const Size& a, const Size& b);

 private:
  using Product = std::vector<std::vector<Token>>;  // Its factors, in order.
  struct ByDegree {
    bool operator()(const Product& a, const Product& b) const {
      return a.size() != b.size() ? a.size() > b.size() : a < b;
    }
  };
  using Sum = std::map<Product, double, ByDegree>;

  explicit Size(Sum sum, bool is_whole = false, bool may_be_negative = true);
  static Size opaque(Arithmetic kind, const Size& a, const Size& b);

  Sum sum_;
  bool is_whole_;
  bool may_be_negative_;
};

using Sizes = std::vector<Size>;

inline Size floor_of(const Size& x) { return Size::apply(Arithmetic::kFloor, x); }
inline Size ceil_of(const Size& x) { return 0 - floor_of(0 - x); }
inline Size single(const Size& x) { return Size::apply(Arithmetic::kSingle, x); }
inline Size smaller(const Size& a, const Size& b) { return Size::apply(Arithmetic::kMin, a, b); }
inline Size larger(const Size& a, const Size& b) { return Size::apply(Arithmetic::kMax, a, b); }
inline Size is_greater(const Size& a, const Size& b) { return Size::apply(Arithmetic::kGreater, a, b); }
// Of two integers, with a positive divisor.
inline Size quotient_up(const Size& a, const Size& b) { return floor_of((a + (b - 1)) / b); }

// How many windows that span `extent` fit a padded axis. Rounded up, the last must still start before the far pad.
Size window_count(const Size& size, Index pad, Index end_pad, Index extent, Index stride, bool rounds_up = false);

// Of those from `first` up to, but not including, `last`.
Size product_of(const Sizes& sizes, Index first = 0, Index last = kMaxElements);

}  // namespace netc::onnx_import
