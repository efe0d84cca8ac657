#include <algorithm>
#include <cmath>
#include <string>

#include "onnx_import/rules.h"

namespace netc::onnx_import {
namespace {

// As in NumPy, either may be a vector.
ValueId product_of_any_rank(Call& call, ValueId a, ValueId b) {
  require(!call.is_integer(), "products of integers are not supported; cast them to float first");
  const bool is_row = call.rank(a) == 1;
  const bool is_column = call.rank(b) == 1;
  if (is_row) a = call.with_rank(a, 2);
  if (is_column) b = call.reshape_to(b, {call.length(b, 0), 1});
  const ValueId y = matrix_product(call, a, b);
  Sizes result = call.sizes(y);
  if (is_row) result.erase(result.end() - 2);
  if (is_column) result.pop_back();
  return call.reshape_to(y, result);
}

void gemm(Call& call) {
  const auto matrix = [&](Index input, std::string_view flag) {
    const ValueId x = call.input(input);
    Shape order = axis_range(0, call.rank(x));
    if (!call.flag(flag) || order.size() < 2) return x;
    std::swap(order.end()[-1], order.end()[-2]);
    return call.transpose(x, order);
  };
  const ValueId a = matrix(0, "transA");
  const ValueId y = call.linear(product_of_any_rank(call, a, matrix(1, "transB")), call.real("alpha", 1));
  const float beta = call.real("beta", 1);
  const ValueId term = call.has(2) ? call.input(2) : -1;
  call.give(term >= 0 && beta != 0 ? call.plus(y, call.linear(term, beta)) : y);
}

void attention(Call& call) {
  call.pass_over({"softmax_precision", "qk_matmul_output_mode"});  // The second is for an output that is refused.
  require(!call.flag("is_causal") && call.real("softcap", 0) == 0, "is_causal and softcap are not supported");
  const auto by_head = [&](Index input, std::string_view heads_name) {
    const ValueId x = call.input(input);
    const Sizes sizes = call.sizes(x);
    const Index heads = call.integer(heads_name, sizes.size() == 4 ? call.size(x, 1) : 0);
    require(heads >= 1 && (sizes.size() == 3 || (sizes.size() == 4 && heads == call.size(x, 1))),
            "its input {} does not suit its {}", to_string(call.shape(x)), heads_name);
    return sizes.size() == 4
               ? x
               : call.transpose(call.reshape_to(x, {sizes[0], sizes[1], heads, sizes[2] / heads}), {0, 2, 1, 3});
  };
  const ValueId queries = by_head(0, "q_num_heads");
  const ValueId keys = by_head(1, "kv_num_heads");
  require(call.size(queries, 1) == call.size(keys, 1), "queries that share their keys' heads are not supported");
  const float scale = call.real("scale", 1 / std::sqrt(static_cast<float>(call.fixed_length(queries, 3))));
  ValueId scores = matrix_product(call, call.linear(queries, scale), call.transpose(keys, {0, 1, 3, 2}));
  if (call.has(3)) {
    require(!call.is_integer(3) && call.size(call.input(3), -1) == call.size(keys, 2),
            "its mask must be of floats, with one for each key");
    scores = call.plus(scores, call.input(3));
  }
  const ValueId y = matrix_product(call, call.node(op::Softmax{3}, {scores}), by_head(2, "kv_num_heads"));
  if (call.rank(call.input()) == 4) return call.give(y);
  const Sizes sizes = call.sizes(y);
  call.give(call.reshape_to(call.transpose(y, {0, 2, 1, 3}), {sizes[0], sizes[2], sizes[1] * sizes[3]}));
}

// A blob with a letter for each axis.
struct Lettered {
  // Sums over the axes whose letters are not in any group, and joins each group into one axis.
  ValueId in_groups(Call& call, const std::vector<std::string>& groups) const {
    Shape order;
    Sizes joined;
    for (const std::string& group : groups) {
      for (const char letter : group) order.push_back(static_cast<Index>(letters.find(letter)));
      joined.push_back(product_of(sizes_of(call, group)));
    }
    Shape summed = axis_range(0, std::ssize(letters));
    std::erase_if(summed, [&](Index axis) { return std::ranges::count(order, axis) > 0; });
    order.insert(order.end(), summed.begin(), summed.end());
    return call.reshape_to(call.transpose(call.sum(value, summed), order), joined);
  }

  Sizes sizes_of(Call& call, const std::string& group) const {
    return map_each(group, [&](char letter) { return call.length(value, static_cast<Index>(letters.find(letter))); });
  }

  ValueId value;
  std::string letters;
};

// The letters of `from` for which each test holds: being in `one`, and being in `other`.
std::string letters_where(std::string from, const std::string& one, bool in_one, const std::string& other,
                          bool in_other) {
  std::erase_if(from, [&](char letter) {
    return (one.find(letter) != std::string::npos) != in_one || (other.find(letter) != std::string::npos) != in_other;
  });
  return from;
}

Lettered contract(Call& call, const Lettered& a, const Lettered& b, const std::string& kept) {
  const std::string batch = letters_where(a.letters, b.letters, true, kept, true);
  const std::string depth = letters_where(a.letters, b.letters, true, kept, false);
  const std::string rows = letters_where(a.letters, b.letters, false, kept, true);
  const std::string columns = letters_where(b.letters, a.letters, false, kept, true);
  const ValueId left = a.in_groups(call, {batch, rows, depth});
  const ValueId product = matrix_product(call, left, b.in_groups(call, {batch, depth, columns}));
  Sizes result = a.sizes_of(call, batch + rows);
  std::ranges::copy(b.sizes_of(call, columns), std::back_inserter(result));
  return {call.reshape_to(product, result), batch + rows + columns};
}

void einsum(Call& call) {
  std::string equation(call.text("equation", ""));
  std::erase(equation, ' ');
  const std::size_t arrow = equation.find("->");
  const std::size_t comma = std::min(equation.find(','), arrow);
  const auto require_simple = [&](bool holds) {
    require(
        holds,
        "its equation '{}' is not supported; use one or two inputs, a stated output, and no dots or repeated letters",
        equation);
  };
  require_simple(arrow != std::string::npos && equation.find('.') == std::string::npos &&
                 equation.find(',', comma + 1) == std::string::npos);
  const auto distinct = [&](const std::string& letters) {
    require_simple(std::ssize(letters) <= kMaxRank &&
                   std::ranges::all_of(letters, [&](char letter) { return std::ranges::count(letters, letter) == 1; }));
    return letters;
  };
  const auto lettered = [&](Index input, const std::string& letters) {
    require_simple(std::ssize(distinct(letters)) == call.rank(call.input(input)) && !call.is_integer(input));
    return Lettered{call.input(input), letters};
  };
  const std::string kept = distinct(equation.substr(arrow + 2));
  Lettered result = lettered(0, equation.substr(0, comma));
  if (comma < arrow) result = contract(call, result, lettered(1, equation.substr(comma + 1, arrow - comma - 1)), kept);
  require_simple(letters_where(kept, result.letters, true, kept, true) == kept);
  call.give(result.in_groups(call, map_each(kept, [](char letter) { return std::string(1, letter); })));
}

}  // namespace

ValueId matrix_product(Call& call, ValueId a, ValueId b) {
  require(call.rank(a) >= 2 && call.rank(b) >= 2, "it cannot multiply {} by {}", to_string(call.shape(a)),
          to_string(call.shape(b)));
  const Sizes right = call.sizes(b);
  const Index rank = std::max(call.rank(a), call.rank(b));
  // Weights that are too large to fold here are constants by the time that they are used.
  const bool has_weights = std::ranges::all_of(right, &Size::is_fixed) && product_of(right) != 0 &&
                           product_of(right, 0, call.rank(b) - 2) == 1 && call.net().follows_from_constants(b);
  if (has_weights) {
    const ValueId weights = call.reshape_to(b, {right.end() - 2, right.end()});
    return call.node(op::MatMul{rank - 1}, {call.with_rank(a, rank), weights, call.filled({right.back()}, 0)});
  }
  const auto stacked = [&](ValueId matrices, ValueId other) {
    Sizes stack = call.sizes(other);
    stack.end()[-1] = stack.end()[-2] = 1;
    return call.expand(matrices, stack);
  };
  const ValueId left = stacked(a, b);
  return call.node(op::BatchMatMul{}, {left, stacked(b, left)});
}

Rules product_rules() {
  return {
      {"Attention", attention},
      {"Einsum", einsum},
      {"Gemm", gemm},
      {"MatMul", [](Call& c) { c.give(product_of_any_rank(c, c.input(0), c.input(1))); }},
  };
}

}  // namespace netc::onnx_import
