#include <algorithm>
#include <array>

#include "onnx_import/rules.h"

namespace netc::onnx_import {
namespace {

struct ResizedAxis {
  Size size;
  std::optional<Size> factor;  // If it is stated.
};

ValueId resize_plane(Call& call, op::Resize op, ValueId x, const ResizedAxis& down, const ResizedAxis& across) {
  Values inputs{x};
  Sizes numbers{down.size, across.size};
  if (down.factor && across.factor) numbers.insert(numbers.end(), {*down.factor, *across.factor});
  if (numbers.size() == 4 && numbers[2].is_fixed() && numbers[3].is_fixed()) {
    op.factors = {static_cast<float>(*numbers[2].number()), static_cast<float>(*numbers[3].number())};
  } else {
    for (const Size& number : numbers) op.formulas.push_back(Net::formula_of(number, inputs));
  }
  return call.sized_node(std::move(op), inputs, {call.length(x, 0), call.length(x, 1), down.size, across.size});
}

ValueId resize_axis(Call& call, const op::Resize& op, ValueId x, Index axis, const ResizedAxis& to) {
  Sizes sizes = call.sizes(x);
  const ValueId image = call.reshape_to(x, {product_of(sizes, 0, axis), 1, sizes[axis], product_of(sizes, axis + 1)});
  const ValueId resized = resize_plane(call, op, call.transpose(image, {0, 3, 1, 2}), {1, 1}, to);
  sizes[axis] = to.size;
  return call.reshape_to(call.transpose(resized, {0, 2, 3, 1}), sizes);
}

struct Cubic {
  // The sum of four lookups. Their indices and weights depend only on sizes, and so are computed once for each plan.
  ValueId along(Call& call, ValueId x, Index axis, const ResizedAxis& to) const {
    const Size from = call.length(x, axis);
    const Size is_many = is_greater(to.size, 1);
    Size step = to.factor ? 1 / *to.factor : from / to.size;
    if (coordinates == op::Coordinates::kCorners) step = (from - 1) / larger(to.size - 1, 1);
    Size start = coordinates == op::Coordinates::kCentres ? step * 0.5 : (step - 1) * 0.5;
    if (coordinates == op::Coordinates::kAsymmetric || coordinates == op::Coordinates::kCorners) start = 0;
    if (coordinates == op::Coordinates::kHalfPixelOrFirst) start = start * is_many;
    const ValueId places = call.plus(call.times(call.counting(to.size), call.scalar_of(step)), call.scalar_of(start));
    Values indices;
    Values weights;
    for (const float tap : {-1.0F, 0.0F, 1.0F, 2.0F}) {
      const ValueId index = call.linear(call.apply(places, Function::kFloor), 1, tap);
      const ValueId distance = call.apply(call.subtract(places, index), Function::kAbs);
      const auto then = [&](ValueId sum, float term) { return call.linear(call.multiply(sum, distance), 1, term); };
      const ValueId weight = tap == 0 || tap == 1 ? then(then(call.linear(distance, a + 2, -a - 3), 0), 1)
                                                  : then(then(call.linear(distance, a, -5 * a), 8 * a), -4 * a);
      indices.push_back(call.binary(call.apply(index, Function::kRelu), Function::kMin, call.scalar_of(from - 1)));
      weights.push_back(excludes_outside ? call.multiply(weight, call.combine(index, Function::kEqual, indices.back()))
                                         : weight);
    }
    const ValueId total = call.add(call.add(weights[0], weights[1]), call.add(weights[2], weights[3]));
    ValueId sum = -1;
    for (std::size_t tap = 0; tap < indices.size(); ++tap) {
      const ValueId term = call.multiply(call.node(op::Gather{axis}, {x, indices[tap]}),
                                         call.combine(weights[tap], Function::kDiv, total), axis);
      sum = tap == 0 ? term : call.add(sum, term);
    }
    return sum;
  }

  op::Coordinates coordinates;
  float a;
  bool excludes_outside;
};

// For each axis, from the factors or else the sizes of these axes.
std::vector<ResizedAxis> resized_axes(Call& call, const Shape& axes, const Sizes& factors, const Sizes& sizes) {
  require(factors.size() + sizes.size() == axes.size() && (factors.empty() || sizes.empty()),
          "it needs a factor or else a size for each axis");
  const Sizes old = call.sizes(call.input());
  std::vector<ResizedAxis> all = map_each(old, [&](const Size& size) {
    return ResizedAxis{size, sizes.empty() ? std::optional<Size>(1) : std::nullopt};
  });
  for (std::size_t i = 0; i < axes.size(); ++i) {
    ResizedAxis& axis = all[axes[i]];
    axis = factors.empty() ? ResizedAxis{sizes[i]} : ResizedAxis{floor_of(single(axis.size * factors[i])), factors[i]};
  }
  return all;
}

void resize_to(Call& call, const op::Resize& op, const std::optional<Cubic>& cubic,
               const std::vector<ResizedAxis>& to) {
  require(!call.is_integer() || (op.sampling == op::Sampling::kNearest && !cubic),
          "it cannot blend integers; cast them to float first");
  ValueId x = call.input();
  Shape axes = axis_range(0, call.rank(x));
  // A batch that is stated, where the input has a free one, is still only copied.
  std::erase_if(axes, [&](Index axis) {
    const bool is_copied = axis == 0 && to.size() == 4 && !call.length(x, axis).is_fixed() &&
                           call.net().present_value(to[axis].size) == static_cast<double>(call.size(x, axis));
    const bool has_fixed_factor = to[axis].factor && to[axis].factor->is_fixed();
    return has_fixed_factor ? *to[axis].factor == 1 : to[axis].size == call.length(x, axis) || is_copied;
  });
  const auto is_plane_from = [&](Index first) {
    return !cubic && to.size() == 4 && !axes.empty() && axes.front() >= first && axes.back() <= first + 1;
  };
  if (is_plane_from(2)) return call.give(resize_plane(call, op, x, to[2], to[3]));
  if (is_plane_from(1))
    return call.give(
        call.transpose(resize_plane(call, op, call.transpose(x, {0, 3, 1, 2}), to[1], to[2]), {0, 2, 3, 1}));
  std::ranges::reverse(axes);  // The innermost is the slowest, and so comes while an enlarged image is still small.
  for (const Index axis : axes)
    x = cubic ? cubic->along(call, x, axis, to[axis]) : resize_axis(call, op, x, axis, to[axis]);
  call.give(x);
}

// As Resize was in opset 10.
void upsample(Call& call) {
  const std::vector<float> stated = call.reals("scales");
  const Sizes factors = call.has(1) ? call.numbers(1) : Sizes(stated.begin(), stated.end());
  const bool is_nearest = call.choice("mode", {"nearest", "linear", "bilinear"}) == 0;
  const auto shrinks = [](const Size& factor) { return factor.number().value_or(1) < 1; };
  const auto grows = [](const Size& factor) { return factor.number().value_or(1) > 1; };
  const bool rounds_up = std::ranges::any_of(factors, shrinks);  // As in ONNX Runtime.
  require(!is_nearest || !rounds_up || std::ranges::none_of(factors, grows),
          "it cannot both shrink and grow in this opset; export the model with opset 11 or later");
  const op::Resize op{.sampling = is_nearest ? op::Sampling::kNearest : op::Sampling::kBilinear,
                      .coordinates = op::Coordinates::kAsymmetric,
                      .rounding = rounds_up ? op::Rounding::kUp : op::Rounding::kDown};
  resize_to(call, op, {}, resized_axes(call, axis_range(0, call.rank(call.input())), factors, {}));
}

void resize(Call& call) {
  if (call.opset() < 11) return upsample(call);
  require(!call.flag("antialias"), "its attribute 'antialias' is not supported");
  call.choice("keep_aspect_ratio_policy", {"stretch"});
  call.pass_over({"extrapolation_value"});  // Like the region, it serves only tf_crop_and_resize.
  if (call.has(1)) call.operand(1);
  using enum op::Coordinates;
  constexpr std::array kCoordinates = {kHalfPixel, kAsymmetric, kHalfPixelOrFirst, kCentres, kCorners};
  constexpr std::array kRoundings = {op::Rounding::kHalfDown, op::Rounding::kHalfUp, op::Rounding::kDown,
                                     op::Rounding::kUp};
  const Index mode = call.choice("mode", {"nearest", "linear", "cubic"});
  const op::Resize op{
      .sampling = mode == 0 ? op::Sampling::kNearest : op::Sampling::kBilinear,
      .coordinates =
          kCoordinates[call.choice("coordinate_transformation_mode", {"half_pixel", "asymmetric", "pytorch_half_pixel",
                                                                      "tf_half_pixel_for_nn", "align_corners"})],
      .rounding =
          kRoundings[call.choice("nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"})]};
  const Cubic cubic{op.coordinates, call.real("cubic_coeff_a", -0.75F), call.flag("exclude_outside")};
  const Index rank = call.rank(call.input());
  const auto list = [&](Index input) { return call.has(input) ? call.numbers(input) : Sizes(); };
  resize_to(call, op, mode == 2 ? std::optional(cubic) : std::nullopt,
            resized_axes(call, resolve_axes(call.integers("axes", axis_range(0, rank)), rank), list(2), list(3)));
}

}  // namespace

Rules resizing_rules() { return {{"Resize", resize}, {"Upsample", upsample}}; }

}  // namespace netc::onnx_import
