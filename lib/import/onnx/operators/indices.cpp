#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "onnx_import/rules.h"

// The operators that give or take indices.
namespace netc::onnx_import {
namespace {

constexpr ElementType kIndexType = ElementType::kInt64;

// A negative index counts from the end.
ValueId from_front(Call& call, ValueId indices, const Size& size) {
  const ValueId is_negative = call.apply(call.linear(indices, -1), Function::kThreshold);
  return call.plus(call.times(is_negative, call.scalar_of(size)), indices);
}

// Constant indices that are evenly spaced take no lookup.
std::optional<ValueId> gather_as_slice(Call& call, ValueId x, Index axis) {
  const ValueId indices = call.operand(1).value;
  if (!call.is_known(1) || call.rank(indices) > 1 || element_count(call.shape(indices)) > kMaxSymbols) return {};
  const Sizes numbers = call.numbers(1);
  const std::optional<double> step = numbers.size() > 1 ? (numbers[1] - numbers[0]).number() : 1;
  if (numbers.empty() || !step || *step == 0 || std::abs(*step) > kMaxElements) return {};
  const bool is_from_end = call.net().present_value(numbers[0]) < 0;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i] != numbers[0] + *step * static_cast<double>(i) ||
        (call.net().present_value(numbers[i]) < 0) != is_from_end)
      return {};
  }
  const ValueId part = call.slice(x, axis, is_from_end ? numbers[0] + call.length(x, axis) : numbers[0], numbers.size(),
                                  static_cast<Index>(*step));
  Sizes result = call.sizes(part);
  if (call.rank(indices) == 0) result.erase(result.begin() + axis);
  return call.reshape_to(part, result);
}

void gather(Call& call) {
  const ValueId x = call.input();
  const Index axis = call.axis(x, call.integer("axis", 0));
  const std::optional<ValueId> part = gather_as_slice(call, x, axis);
  call.give(part ? *part : call.node(op::Gather{axis}, {x, from_front(call, call.input(1), call.length(x, axis))}), {},
            call.operand().largest);
}

// A 0 that is refused at any input size at which float32 cannot count so far.
ValueId checked_zero(Call& call, const Size& count) { return call.linear(call.scalar_of(count), 0); }

ValueId join_leading_axes(Call& call, ValueId x, Index count) {
  Sizes sizes = call.sizes(x);
  const Size joined = product_of(sizes, 0, count);
  sizes.insert(sizes.erase(sizes.begin(), sizes.begin() + count), joined);
  return call.reshape_to(x, sizes);
}

void gather_at(Call& call, const Values& coordinates) {
  const ValueId rows = join_leading_axes(call, call.input(), std::ssize(coordinates));
  call.give(call.node(op::Gather{0}, {rows, joined_indices(call, coordinates, call.sizes(call.input()))}), {},
            call.operand().largest);
}

// Input 1 has the indices along one axis, and its own positions are those along the others.
Values element_coordinates(Call& call) {
  const ValueId indices = call.input(1);
  const Index chosen = call.axis(call.input(), call.integer("axis", 0));
  require(call.rank(indices) == call.rank(call.input()), "its inputs differ in rank");
  return map_each(axis_range(0, call.rank(indices)), [&](Index axis) {
    return axis == chosen ? from_front(call, indices, call.length(call.input(), axis))
                          : call.node(op::Positions{axis}, {indices});
  });
}

// The last axis of input 1 has indices into the first input, after so many axes that the two share.
Values tuple_coordinates(Call& call, Index shared) {
  const ValueId tuples = call.input(1);
  const Index depth = call.fixed_length(tuples, -1);
  require(shared >= 0 && shared < call.rank(tuples) && depth >= 1 && shared + depth <= call.rank(call.input()),
          "its indices do not suit its input");
  Sizes each = call.sizes(tuples);
  each.pop_back();
  Values coordinates;
  for (Index i = 0; i < depth; ++i)
    coordinates.push_back(from_front(call, call.reshape_to(call.slice(tuples, std::ssize(each), i, 1), each),
                                     call.length(call.input(), shared + i)));
  for (Index axis = 0; axis < shared; ++axis)
    coordinates.insert(coordinates.begin() + axis, call.node(op::Positions{axis}, {coordinates.back()}));
  return coordinates;
}

// Each row of the result is looked up among those of the input and the updates.
void scatter_at(Call& call, const Values& coordinates) {
  call.choice("reduction", {"none"});
  const ValueId rows = join_leading_axes(call, call.input(), std::ssize(coordinates));
  const ValueId places = joined_indices(call, coordinates, call.sizes(call.input()));
  const Size count = product_of(call.sizes(places));
  Sizes update_sizes = call.sizes(rows);
  const Size total = std::exchange(update_sizes[0], count);
  const ValueId all = call.plus(call.counting(total + count), checked_zero(call, total + count));
  const auto as_plane = [&](ValueId vector) { return call.reshape_to(vector, {1, 1, 1, count}); };
  Values inputs{as_plane(call.slice(all, 0, total, count)), as_plane(places)};
  const op::Scatter op{.formulas = {Net::formula_of(1, inputs), Net::formula_of(total, inputs)}};
  const ValueId updated = call.reshape_to(call.sized_node(op, inputs, {1, 1, 1, total}), {total});
  const ValueId chosen = call.binary(updated, Function::kMax, call.counting(total));
  const ValueId both = call.concat({rows, call.reshape_to(call.input(2), update_sizes)}, 0);
  call.give(call.reshape_to(call.node(op::Gather{0}, {both, chosen}), call.sizes(call.input())));
}

// The values and the indices of the largest, or else of the smallest.
Values best_of(Call& call, Index axis, const Size& k, bool are_largest, bool lower_first) {
  const float sign = are_largest ? 1 : -1;
  Values inputs{call.linear(call.input(), sign)};
  Sizes result = call.sizes(inputs[0]);
  result[axis] = k;
  op::TopK op{axis, 1, lower_first, true};
  if (const double known = k.number().value_or(0); known >= 1 && known <= kMaxElements) {
    op.k = static_cast<Index>(known);
  } else {
    op.formulas = {Net::formula_of(k, inputs)};
  }
  const ValueId values = call.sized_node(op, inputs, result);
  const ValueId indices = values + 1;  // A node's outputs are numbered in turn.
  call.net().declare(indices, result);
  return {call.linear(values, sign), indices};
}

template <bool kLargest>
void arg_best(Call& call) {
  const Index axis = call.axis(call.input(), call.integer("axis", 0));
  const ValueId indices = best_of(call, axis, 1, kLargest, !call.flag("select_last_index"))[1];
  Sizes result = call.sizes(indices);
  if (!call.flag("keepdims", true)) result.erase(result.begin() + axis);
  call.give(call.reshape_to(indices, result), kIndexType, call.size(call.input(), axis) - 1);
}

void top_k(Call& call) {
  call.pass_over({"sorted"});  // They always are.
  const Index axis = call.axis(call.input(), call.integer("axis", -1));
  const Sizes k = call.has(1) ? call.numbers(1) : Sizes{call.integer("k")};
  require(k.size() == 1, "its k must be one number");
  const Values best = best_of(call, axis, k[0], call.flag("largest", true), true);
  call.give(best[0], {}, call.operand().largest);
  call.give(best[1], kIndexType, call.size(call.input(), axis) - 1);
}

void non_zero(Call& call) {
  const Sizes sizes = call.sizes(call.input());
  require(!sizes.empty(), "its input must have an axis");
  const Size total = product_of(sizes);
  ValueId rest = call.node(op::NonZero{}, {call.reshape_to(call.input(), {total})});
  const Size count = call.length(rest, 0);
  rest = joined_indices(call, {call.reshape_to(rest, {1, count})}, {total});
  Values rows(sizes.size());
  for (std::size_t axis = sizes.size() - 1; axis > 0; --axis) {
    rows[axis] = remainder_of(call, rest, call.scalar_of(sizes[axis]), false);
    rest = whole_quotient(call, rest, call.scalar_of(sizes[axis]), false);
  }
  rows[0] = rest;
  call.give(call.concat(rows, 0), kIndexType, std::ranges::max(call.shape(call.input())));
}

void triangle(Call& call) {
  const ValueId x = call.input();
  const Size rows = call.length(x, -2);
  const ValueId down = call.reshape_to(call.counting(rows), {rows, 1});
  const ValueId diagonals = call.minus(call.counting(call.length(x, -1)), down);
  const ValueId above = call.has(1) ? call.minus(diagonals, call.input(1)) : diagonals;
  const ValueId kept = call.apply(call.linear(above, call.flag("upper", true) ? 1 : -1), Function::kThreshold, -0.5F);
  call.give(call.binary(x, Function::kMask, kept), {}, call.operand().largest);
}

void suppress_boxes(Call& call) {
  const Sizes most = call.has(2) ? call.numbers(2) : Sizes{0};
  require(most.size() == 1, "its number of boxes must be one number");
  const Size held = smaller(larger(most[0], 0), kMaxElements);
  Values inputs{call.input(0), call.input(1)};
  op::SuppressBoxes op{.overlap = static_cast<float>(call.number(3, 0)),
                       .threshold = static_cast<float>(call.number(4, -std::numeric_limits<double>::infinity())),
                       .centred = call.flag("center_point_box")};
  op.most = held.is_fixed() ? Net::formula_of(held, inputs).size({}) : 0;
  if (!held.is_fixed()) op.formulas = {Net::formula_of(held, inputs)};
  const ValueId rows = call.node(op, inputs);
  call.give(rows, kIndexType, std::ranges::max(call.shape(call.input(1))));
}

}  // namespace

ValueId joined_indices(Call& call, const Values& coordinates, const Sizes& sizes) {
  ValueId joined = call.plus(coordinates[0], checked_zero(call, product_of(sizes, 0, std::ssize(coordinates))));
  for (std::size_t i = 1; i < coordinates.size(); ++i)
    joined = call.plus(call.times(joined, call.scalar_of(sizes[i])), coordinates[i]);
  return joined;
}

ValueId indices_from_mask(Call& call, ValueId mask, const Sizes& images) {
  const ValueId items = call.node(op::Positions{0}, {mask});
  return joined_indices(call, {items, call.node(op::Positions{1}, {mask}), mask},
                        {images[0], images[1], images[2] * images[3]});
}

Rules index_rules() {
  return {
      {"ArgMax", arg_best<true>},
      {"ArgMin", arg_best<false>},
      {"Gather", gather, 1},
      {"GatherElements", [](Call& c) { gather_at(c, element_coordinates(c)); }, 1},
      {"GatherND", [](Call& c) { gather_at(c, tuple_coordinates(c, c.integer("batch_dims", 0))); }, 1},
      {"NonMaxSuppression", suppress_boxes},
      {"NonZero", non_zero},
      {"ScatterElements", [](Call& c) { scatter_at(c, element_coordinates(c)); }, 1, true},
      {"ScatterND", [](Call& c) { scatter_at(c, tuple_coordinates(c, 0)); }, 1, true},
      {"TopK", top_k},
      {"Trilu", triangle},
  };
}

}  // namespace netc::onnx_import
