#include <cmath>
#include <limits>

#include "caffe/layer.h"

namespace netc::caffe {
namespace {

using Pooling = pb::PoolingParameter;

Values pool(Layer& layer, op::Pool op, Pooling::PoolMethod method) {
  op.method = method == Pooling::MAX ? op::Pooling::kMax : op::Pooling::kAverage;
  const ValueId x = layer.bottom();
  if (method != Pooling::STOCHASTIC) return layer.outputs(op, {x});
  // Each value weighted by its chance of being drawn.
  const ValueId total = layer.linear(layer.node(op, {x}), 1, std::numeric_limits<float>::min());
  return {layer.combine(layer.node(op, {layer.square(x)}), Function::kDiv, total)};
}

Shape height_and_width(std::string_view name, bool has_both, Index both, bool has_each, Index height, Index width) {
  require(!has_both || !has_each, "it gives its {0} both alone and by _h and _w; keep one form", name);
  return has_each ? Shape{height, width} : Shape{both, both};
}

Values pooling(Layer& layer) {
  const Pooling& p = layer.definition().pooling_param();
  op::Pool op{
      .kernel = height_and_width("kernel", p.has_kernel_size(), p.kernel_size(), p.has_kernel_h() || p.has_kernel_w(),
                                 p.kernel_h(), p.kernel_w()),
      .strides = height_and_width("stride", p.has_stride(), p.stride(), p.has_stride_h() || p.has_stride_w(),
                                  p.stride_h(), p.stride_w()),
      .pads = height_and_width("pad", p.has_pad(), p.pad(), p.has_pad_h() || p.has_pad_w(), p.pad_h(), p.pad_w()),
      .round_up = p.round_mode() == Pooling::CEIL && p.ceil_mode(),
      .mask = layer.top_count() == 2};
  if (p.global_pooling()) {
    require(op.kernel == Shape{0, 0} && op.pads == Shape{0, 0},
            "global pooling has no kernel size and no pad; remove them");
    return pool(layer, {.bins = 1, .mask = op.mask}, p.pool());
  }
  require(op.kernel[0] > 0 && op.kernel[1] > 0,
          "it has no kernel size; set kernel_size, both kernel_h and kernel_w, or global_pooling");
  require(op.strides[0] > 0 && op.strides[1] > 0, "its stride is 0; make it at least 1");
  Values tops = pool(layer, op, p.pool());
  const auto overhangs = [&](int i) {
    return (layer.size(tops[0], 2 + i) - 1) * op.strides[i] - op.pads[i] >= layer.size(layer.bottom(), 2 + i);
  };
  if (overhangs(0) || overhangs(1)) {
    layer.warn(
        "its last window lies wholly outside its input, and gives a meaningless value as in Caffe; round_mode: FLOOR "
        "drops it");
  }
  return tops;
}

Values spp(Layer& layer) {
  const pb::SPPParameter& p = layer.definition().spp_param();
  require(p.pyramid_height() >= 1 && p.pyramid_height() <= 15,
          "its pyramid has {} levels; set pyramid_height from 1 to 15", p.pyramid_height());
  if (p.pyramid_height() == 1) return pool(layer, {.bins = 1}, p.pool());
  Values levels;
  for (Index level = 0; level < p.pyramid_height(); ++level)
    levels.push_back(layer.flatten(pool(layer, {.bins = Index{1} << level}, p.pool())[0], 1));
  return {layer.concat(levels, 1)};
}

Values interp(Layer& layer) {
  const pb::InterpParameter& p = layer.definition().interp_param();
  require(p.pad_beg() <= 0 && p.pad_end() <= 0, "its pads may only crop; make them 0 or negative");
  Values inputs = layer.bottoms();
  if (p.pad_beg() < 0 || p.pad_end() < 0) {
    inputs[0] = layer.node(op::Crop{2, Shape(2, -Index{p.pad_beg()}), Shape(2, -Index{p.pad_end()})}, {inputs[0]});
  }
  const bool has_size = p.has_height() && p.has_width();
  const bool has_factor = p.has_shrink_factor() || p.has_zoom_factor();
  require((has_size || has_factor) != (inputs.size() == 2),
          "it needs one source for its size; give it factors, a height and a width, or a second bottom");
  require(!p.use_blob_size() || inputs.size() == 2, "it has use_blob_size, but no second bottom; add one");
  op::Resize op{.sampling = op::Sampling::kBilinear, .shrink = p.shrink_factor(), .zoom = p.zoom_factor()};
  if (has_size && p.has_shrink_factor() == p.has_zoom_factor()) op.size = {p.height(), p.width()};
  return {layer.node(op, inputs)};
}

Values upsample(Layer& layer) {
  const pb::UpsampleParameter& p = layer.definition().upsample_param();
  require(p.scale() >= 1 && p.scale() <= 0x1p24F && p.scale() == std::floor(p.scale()),
          "its scale is {}; make it a whole number from 1 on", p.scale());
  const auto scale = static_cast<Index>(p.scale());
  const bool has_scales = p.has_scale_h() || p.has_scale_w();
  const bool has_size = p.has_upsample_h() || p.has_upsample_w();
  if (layer.bottom_count() == 1) {
    require(!has_scales && !has_size && !p.pad_out_h() && !p.pad_out_w(),
            "without a mask it takes only scale; add the mask as a second bottom");
    return {layer.node(op::Resize{.zoom = p.has_scale() ? scale : 1}, layer.bottoms())};
  }
  if (has_size) return {layer.node(op::Scatter{.size = {p.upsample_h(), p.upsample_w()}}, layer.bottoms())};
  const Shape zoom = height_and_width("scale", p.has_scale(), scale, has_scales, p.scale_h(), p.scale_w());
  return {
      layer.node(op::Scatter{.zoom = zoom, .trim = {p.pad_out_h() ? 1 : 0, p.pad_out_w() ? 1 : 0}}, layer.bottoms())};
}

constexpr LayerType kPoolingTypes[] = {
    {"Interp", interp, {"interp_param"}, {1, 2}, {1}, false, "PSPNet", "A second bottom may give the size."},
    {"Pooling", pooling, {"pooling_param"}, {1}, {1, 2}, false, "BVLC", "With ceil_mode. STOCHASTIC is never random."},
    {"SPP", spp, {"spp_param"}},
    {.name = "Upsample",
     .lower = upsample,
     .blocks = {"upsample_param"},
     .bottoms = {1, 2},
     .origin = "SegNet, MobileNet-YOLO",
     .remark = "Unpools by a mask, or with one bottom repeats pixels."},
};

}  // namespace

std::span<const LayerType> pooling_layers() { return kPoolingTypes; }

}  // namespace netc::caffe
