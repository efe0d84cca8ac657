#include <cmath>

#include "caffe/layer.h"

namespace netc::caffe {
namespace {

// Where two pixels or fewer lie between the two rules, nets were trained with BVLC's.
constexpr double kHarmlessShift = 2;

Shape offsets_without_parameters(Layer& layer) {
  const CropMode mode = layer.options().crop.value_or(CropMode::kAsk);
  if (mode == CropMode::kCorner) return {0, 0};
  const auto offset = layer.coordinates().offset(layer.bottom(0), layer.bottom(1));
  const auto is_possible = [](double shift) { return shift > -0.5 && shift < static_cast<double>(kMaxElements); };
  const bool can_align = offset && std::ranges::all_of(*offset, is_possible);
  const OptionUse corner{Option::kCrop, "corner"};
  if (mode == CropMode::kAligned) {
    const auto is_whole = [](double shift) { return std::abs(shift - std::round(shift)) < 1e-6; };
    require(can_align && std::ranges::all_of(*offset, is_whole),
            "its bottoms do not line up by a whole number of pixels; use {}, or give it a crop_param", corner);
    return {std::lround((*offset)[0]), std::lround((*offset)[1])};
  }
  if (can_align && std::ranges::max(*offset) > kHarmlessShift) {
    layer.refuse_values(
        diagnose("it has no parameters, and its bottoms are {} pixels out of line; choose {} (HED and early FCN) or "
                 "{} (BVLC Caffe)",
                 std::ranges::max(*offset), OptionUse{Option::kCrop, "aligned"}, corner));
  }
  return {0, 0};
}

Values crop(Layer& layer) {
  const pb::CropParameter& p = layer.definition().crop_param();
  const Index axis = layer.axis(layer.bottom(), p.axis());
  const Index axes = layer.rank(layer.bottom()) - axis;
  Shape offsets = to_shape(p.offset());
  if (!p.has_axis() && offsets.empty() && axes == 2) offsets = offsets_without_parameters(layer);
  if (offsets.size() <= 1) offsets.assign(axes, offsets.empty() ? 0 : Index{offsets[0]});
  require(std::ssize(offsets) == axes, "it has {} offsets for {} axes; give one, or one for each", offsets.size(),
          axes);
  return {layer.node(op::Crop{axis, offsets}, layer.bottoms())};
}

Values crop_center(Layer& layer) {
  const Shape margins = to_shape(layer.definition().crop_center_param().crop_size());
  require(std::ssize(margins) == layer.rank(layer.bottom()), "it has {} sizes for {} axes; give a crop_size for each",
          margins.size(), layer.rank(layer.bottom()));
  return {layer.node(op::Crop{0, margins, margins}, {layer.bottom()})};
}

constexpr LayerType kCropTypes[] = {
    {.name = "Crop",
     .lower = crop,
     .blocks = {"crop_param"},
     .bottoms = {2},
     .remark = "Without parameters it may need --crop."},
    {.name = "CropCenter", .lower = crop_center, .blocks = {"crop_center_param"}, .origin = "waifu2x-caffe"},
};

}  // namespace

std::span<const LayerType> crop_layers() { return kCropTypes; }

}  // namespace netc::caffe
