#include <array>

#include "onnx_import/rules.h"

namespace netc::onnx_import {
namespace {

// One of the pixels that a place on an axis lies between.
struct Neighbour {
  ValueId index;
  ValueId weight;  // 0 beyond the image.
};

// `side` is 0 across, and 1 down.
std::vector<Neighbour> neighbours(Call& call, Index side) {
  const Size length = call.length(call.input(), 3 - side);
  const ValueId last = call.scalar_of(length - 1);
  const auto inside = [&](ValueId x) { return call.binary(call.apply(x, Function::kRelu), Function::kMin, last); };
  const ValueId shares = call.linear(call.slice(call.input(1), 3, side, 1), 0.5F, 0.5F);
  ValueId places = call.flag("align_corners") ? call.times(shares, last)
                                              : call.linear(call.times(shares, call.scalar_of(length)), 1, -0.5F);
  if (call.choice("padding_mode", {"zeros", "border"}) == 1) places = inside(places);
  const auto neighbour = [&](ValueId index, ValueId weight) {
    const ValueId held = inside(index);
    // A place that is not a number must still give an index.
    const ValueId is_inside = call.combine(index, Function::kEqual, held);
    return Neighbour{call.combine(held, Function::kMask, is_inside), call.combine(weight, Function::kMask, is_inside)};
  };
  if (call.choice("mode", {"linear", "bilinear", "nearest"}) == 2)
    return {neighbour(call.apply(places, Function::kRound), call.filled(call.sizes(places), 1))};
  const ValueId low = call.apply(places, Function::kFloor);
  const ValueId share = call.subtract(places, low);
  return {neighbour(low, call.linear(share, -1, 1)), neighbour(call.linear(low, 1, 1), share)};
}

// A weighted sum of lookups among the pixels of the whole batch.
void grid_sample(Call& call) {
  const Sizes image = call.sizes(call.input());
  Sizes places = call.sizes(call.input(1));
  require(image.size() == 4 && places.size() == 4 && places.back() == 2 && !call.is_integer(),
          "it needs images of floats, and a grid of N x H x W x 2");
  places.pop_back();
  const Sizes pixels{image[0], image[2], image[3]};
  const ValueId rows = call.reshape_to(call.transpose(call.input(), {0, 2, 3, 1}), {product_of(pixels), image[1]});
  const std::array sides{neighbours(call, 0), neighbours(call, 1)};
  const ValueId items = call.node(op::Positions{0}, {sides[0][0].index});
  std::optional<ValueId> sum;
  for (const Neighbour& down : sides[1]) {
    for (const Neighbour& across : sides[0]) {
      const ValueId indices = call.reshape_to(joined_indices(call, {items, down.index, across.index}, pixels), places);
      const ValueId term =
          call.times(call.node(op::Gather{0}, {rows, indices}), call.times(down.weight, across.weight));
      sum = sum ? call.plus(*sum, term) : term;
    }
  }
  call.give(call.transpose(*sum, {0, 3, 1, 2}));
}

}  // namespace

Rules grid_rules() { return {{"GridSample", grid_sample}}; }

}  // namespace netc::onnx_import
