#include <algorithm>
#include <cmath>

#include "graph/axis_order.h"
#include "onnx_import/rules.h"

namespace netc::onnx_import {
namespace {

// Cancels the sizes that both have first, which spares most of the division.
Size size_left(Sizes whole, const Sizes& taken) {
  Size divisor = 1;
  for (const Size& size : taken) {
    const auto same = std::ranges::find(whole, size);
    if (same == whole.end()) {
      divisor = divisor * size;
    } else {
      whole.erase(same);
    }
  }
  return product_of(whole) / divisor;
}

void reshape(Call& call) {
  const ValueId x = call.input();
  const Sizes old = call.sizes(x);
  Sizes target = call.numbers(1);
  const bool copies_zeros = !call.flag("allowzero");
  for (Index i = 0; i < std::ssize(target); ++i) {
    if (copies_zeros && target[i] == 0) target[i] = call.length(x, i);
  }
  if (auto open = std::ranges::find(target, Size(-1)); open != target.end()) {
    open = target.erase(open);
    target.insert(open, size_left(old, target));
  }
  call.give(call.reshape_to(x, target));
}

void flatten(Call& call) {
  const Sizes old = call.sizes(call.input());
  Index axis = call.integer("axis", 1);
  if (axis != std::ssize(old)) axis = call.axis(call.input(), axis);
  call.give(call.reshape_to(call.input(), {product_of(old, 0, axis), product_of(old, axis)}));
}

void squeeze(Call& call) {
  const Sizes old = call.sizes(call.input());
  const Shape axes = resolve_axes(call.integers("axes", Index{1}), std::ssize(old));
  Sizes target;
  // A rank cannot vary, so without axes the present sizes decide.
  for (Index axis = 0; axis < std::ssize(old); ++axis) {
    if (axes.empty() ? call.size(call.input(), axis) != 1 : std::ranges::count(axes, axis) == 0)
      target.push_back(old[axis]);
  }
  call.give(call.reshape_to(call.input(), target));
}

void unsqueeze(Call& call) {
  Sizes target = call.sizes(call.input());
  Shape axes = call.integers("axes", Index{1});
  axes = resolve_axes(axes, std::ssize(target) + std::ssize(axes));
  std::ranges::sort(axes);
  for (const Index axis : axes) target.insert(target.begin() + axis, 1);
  call.give(call.reshape_to(call.input(), target));
}

void transpose(Call& call) {
  const Shape all = axis_range(0, call.rank(call.input()));
  call.give(call.transpose(call.input(), call.integers("perm", {all.rbegin(), all.rend()})));
}

void concat(Call& call) {
  Values parts;
  for (Index i = 0; i < call.input_count(); ++i) {
    if (const ValueId part = call.input(i); product_of(call.sizes(part)) != 0) parts.push_back(part);
  }
  if (parts.empty()) {
    for (Index i = 0; i < call.input_count(); ++i) parts.push_back(call.input(i));
  }
  call.operand();  // There must be one.
  call.give(call.concat(parts, call.axis(parts[0], call.integer("axis"))));
}

void split(Call& call) {
  const ValueId x = call.input();
  const Index axis = call.axis(x, call.integer("axis", 0));
  const Size whole = call.length(x, axis);
  const Index count = call.integer("num_outputs", std::ssize(call.source().outputs));
  const Shape stated = call.integers("split");
  Sizes parts = call.has(1) ? call.numbers(1) : Sizes(stated.begin(), stated.end());
  require(count == std::ssize(call.source().outputs) && (parts.empty() || std::ssize(parts) == count),
          "it needs one output for each part");
  if (parts.empty()) {
    parts.assign(count, quotient_up(whole, count));
    parts.back() = whole - parts[0] * (count - 1);
  }
  Size first = 0;
  for (const Size& part : parts) {
    call.give(call.slice(x, axis, first, part));
    first = first + part;
  }
  require(call.net().present_value(first - whole) == 0, "its parts do not add up to the size of its input, {}",
          call.size(x, axis));
}

// Counted from the front of an axis, and held between `least` and `most`.
Size position_on(const Size& size, const Size& stated, Index least, const Size& most) {
  const double known = stated.number().value_or(0);
  if (std::abs(known) >= kMaxElements) return known > 0 ? most : least;
  if (known < 0) return larger(stated + size, least);
  return smaller(stated.may_be_negative() ? larger(stated + size * is_greater(0, stated), least) : stated, most);
}

void slice(Call& call) {
  ValueId x = call.input();
  const auto list = [&](std::string_view name, Index input) {
    const Attribute* stated = call.attribute(name);
    return stated != nullptr ? Sizes(stated->integers.begin(), stated->integers.end()) : call.numbers(input);
  };
  const Sizes starts = list("starts", 1);
  const Sizes ends = list("ends", 2);
  Shape axes = resolve_axes(call.integers("axes", Index{3}), call.rank(x));
  if (axes.empty()) axes = axis_range(0, std::ssize(starts));
  const Shape steps = call.has(4) ? call.integers(4) : Shape(starts.size(), 1);
  require(ends.size() == starts.size() && axes.size() == starts.size() && steps.size() == starts.size(),
          "its lists differ in length");
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const Index step = std::clamp(steps[i], -kMaxElements, kMaxElements);
    require(step != 0, "its step is 0");
    const Size size = call.length(x, axes[i]);
    const Size last = step > 0 ? size : size - 1;
    const Size first = position_on(size, starts[i], 0, last);
    // As in ONNX Runtime, the largest integer leaves the end open in either direction.
    const bool is_open = step < 0 && ends[i].number().value_or(0) >= kMaxElements;
    const Size end = is_open ? -1 : position_on(size, ends[i], step > 0 ? 0 : -1, last);
    const Size distance = first == 0 && step > 0 ? end : step > 0 ? end - first : first - end;
    x = call.slice(x, axes[i], first, size == 0 ? 0 : quotient_up(larger(distance, 0), std::abs(step)), step);
  }
  call.give(x);
}

void crop(Call& call) {
  const ValueId x = call.input();
  const Shape border = call.integers("border");  // Left, top, right and bottom.
  const Shape size = call.integers("scale");
  require(border.size() == 4 && (size.empty() || size.size() == 2), "it needs four borders, and two sizes or none");
  const auto along = [&](ValueId image, Index side) {
    const Index first = border[1 - side];
    return call.slice(image, 2 + side, first,
                      size.empty() ? call.length(image, 2 + side) - first - border[3 - side] : size[side]);
  };
  call.length(x, 3);  // It must be there.
  call.give(along(along(x, 0), 1));
}

void tile(Call& call) {
  ValueId x = call.input();
  const Sizes repeats = call.numbers(1);
  require(std::ssize(repeats) == call.rank(x), "it needs a number of repeats for each axis");
  for (Index axis = 0; axis < std::ssize(repeats); ++axis) {
    if (repeats[axis] == 1) continue;
    Sizes result = call.sizes(x);
    Sizes apart = result;
    apart.insert(apart.begin() + axis, 1);
    x = call.reshape_to(x, apart);
    apart[axis] = repeats[axis];
    result[axis] = result[axis] * repeats[axis];
    x = call.reshape_to(call.expand(x, apart), result);
  }
  call.give(x);
}

void pad(Call& call) {
  ValueId x = call.input();
  const Index rank = call.rank(x);
  const Shape stated = call.integers("pads");
  const Sizes given = call.has(1) ? call.numbers(1) : Sizes(stated.begin(), stated.end());
  const Shape axes = call.has(3) ? resolve_axes(call.integers(3), rank) : axis_range(0, rank);
  require(given.size() == 2 * axes.size(), "it needs two pads for each axis");
  Sizes amounts(2 * rank, 0);
  for (std::size_t i = 0; i < given.size(); ++i)
    amounts[axes[i % axes.size()] + (i < axes.size() ? 0 : rank)] = given[i];
  const auto value = static_cast<float>(call.number(2, call.real("value", 0)));
  const Index mode = call.choice("mode", {"constant", "reflect", "edge", "wrap"});
  if (mode < 3) return call.give(call.pad(x, amounts, static_cast<op::Padding>(mode), value));
  x = call.pad(x, map_each(amounts, [](const Size& amount) { return smaller(amount, 0); }));
  for (Size& amount : amounts) amount = larger(amount, 0);
  for (const Index axis : axes) {
    Values parts{x};
    if (amounts[axis] != 0)
      parts.insert(parts.begin(), call.slice(x, axis, call.length(x, axis) - amounts[axis], amounts[axis]));
    if (amounts[rank + axis] != 0) parts.push_back(call.slice(x, axis, 0, amounts[rank + axis]));
    x = call.concat(parts, axis);
  }
  call.give(x);
}

template <bool kToSpace>
void move_blocks(Call& call) {
  const Sizes old = call.sizes(call.input());
  const Index block = call.integer("blocksize");
  require(old.size() == 4 && block >= 1 && block <= kMaxElements, "it needs images, and a block size of at least 1");
  const Size& items = old[0];
  const Size channels = kToSpace ? old[1] / (block * block) : old[1];
  const Size height = kToSpace ? old[2] : old[2] / block;
  const Size width = kToSpace ? old[3] : old[3] / block;
  const Sizes in_space{items, channels, height, block, width, block};
  const Shape to_depth = call.choice("mode", {"DCR", "CRD"}) == 0 ? Shape{0, 3, 5, 1, 2, 4} : Shape{0, 1, 3, 5, 2, 4};
  const Sizes in_depth = map_each(to_depth, [&](Index axis) { return in_space[axis]; });
  const ValueId moved = call.transpose(call.reshape_to(call.input(), kToSpace ? in_depth : in_space),
                                       kToSpace ? inverse_of(to_depth) : to_depth);
  call.give(call.reshape_to(moved, kToSpace ? Sizes{items, channels, height * block, width * block}
                                            : Sizes{items, channels * (block * block), height, width}));
}

}  // namespace

Shape resolve_axes(Shape axes, Index rank) {
  require(rank <= kMaxRank, "it would give more than {} axes", kMaxRank);
  std::vector<bool> seen(rank);
  for (Index& axis : axes) {
    require(axis >= -rank && axis < rank, "it names axis {} of only {}", axis, rank);
    axis += axis < 0 ? rank : 0;
    require(!seen[axis], "it names axis {} twice", axis);
    seen[axis] = true;
  }
  return axes;
}

Rules movement_rules() {
  return {
      {"Concat", concat, Rule::kAll},
      {"Crop", crop},
      {"DepthToSpace", move_blocks<true>},
      {"Expand", [](Call& c) { c.give(c.expand(c.input(), c.numbers(1)), {}, c.operand().largest); }, 1},
      {"Flatten", flatten, 1},
      {"Identity", [](Call& c) { c.give(c.operand()); }},
      {"Pad", pad, 1, true},
      {"Reshape", reshape, 1},
      {"Slice", slice, 1},
      {"SpaceToDepth", move_blocks<false>},
      {"Split", split, 1},
      {"Squeeze", squeeze, 1},
      {"Tile", tile, 1},
      {"Transpose", transpose, 1},
      {"Unsqueeze", unsqueeze, 1},
  };
}

}  // namespace netc::onnx_import
