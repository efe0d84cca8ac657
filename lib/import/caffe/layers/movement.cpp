#include <algorithm>

#include "caffe/layer.h"
#include "caffe/limits.h"

namespace netc::caffe {
namespace {

Values split(Layer& layer) {
  layer.share_memory();
  Values tops(layer.top_count(), layer.bottom());
  return tops;
}

Values flatten(Layer& layer) {
  const pb::FlattenParameter& p = layer.definition().flatten_param();
  const ValueId x = layer.bottom();
  const Index axis = layer.axis(x, p.axis());
  layer.share_memory();
  return {layer.reshape(x, axis, layer.axis(x, p.end_axis()) - axis + 1, {-1})};
}

Values reshape(Layer& layer) {
  const pb::ReshapeParameter& p = layer.definition().reshape_param();
  const Index rank = layer.rank(layer.bottom());
  const Index axis = p.axis() < 0 ? rank + 1 + p.axis() : p.axis();
  layer.share_memory();
  return {
      layer.reshape(layer.bottom(), axis, p.num_axes() == -1 ? rank - axis : p.num_axes(), to_shape(p.shape().dim()))};
}

Values concat(Layer& layer) {
  const pb::ConcatParameter& p = layer.definition().concat_param();
  const Index axis = layer.axis(layer.bottom(), p.has_concat_dim() ? Index{p.concat_dim()} : p.axis());
  if (layer.bottom_count() == 1) return split(layer);
  return {layer.concat(layer.bottoms(), axis)};
}

Values slice(Layer& layer) {
  const pb::SliceParameter& p = layer.definition().slice_param();
  const Index axis = layer.axis(layer.bottom(), p.has_slice_dim() ? Index{p.slice_dim()} : p.axis());
  require(p.slice_point().empty() || p.slice_point_size() + 1 == layer.top_count(),
          "it has {} slice points for {} tops; give one fewer than tops", p.slice_point_size(), layer.top_count());
  if (layer.top_count() == 1) return split(layer);
  return layer.outputs(op::Split{axis, layer.top_count(), to_shape(p.slice_point())}, {layer.bottom()});
}

Values tile(Layer& layer) {
  const pb::TileParameter& p = layer.definition().tile_param();
  require(p.tiles() >= 1 && p.tiles() <= kMaxTiles, "it has {} tiles; set tiles from 1 to {}", p.tiles(), kMaxTiles);
  return {layer.concat(Values(p.tiles(), layer.bottom()), layer.axis(layer.bottom(), p.axis()))};
}

Values permute(Layer& layer) {
  Shape order = to_shape(layer.definition().permute_param().order());
  const Shape unmoved = axis_range(0, layer.rank(layer.bottom()));
  for (const Index axis : unmoved) {
    if (std::ranges::count(order, axis) == 0) order.push_back(axis);
  }
  return order == unmoved ? split(layer) : Values{layer.transpose(layer.bottom(), order)};
}

// The indices come from x's shape alone, so each plan folds them.
ValueId reversed(Layer& layer, ValueId x, Index axis) {
  Shape others = axis_range(0, layer.rank(x));
  std::erase(others, axis);
  const ValueId rising = layer.node(op::Positions{0}, {layer.sum(x, others, false)});
  const ValueId last = layer.node(op::TopK{0, 1}, {rising});
  return layer.node(op::Gather{axis}, {x, layer.broadcast(layer.linear(rising, -1), Function::kAdd, last)});
}

Values flip(Layer& layer) {
  const pb::FlipParameter& p = layer.definition().flip_param();
  ValueId x = layer.bottom();
  require(layer.rank(x) <= 4, "it needs an N x C x H x W input, not {}", to_string(layer.shape(x)));
  // Caffe takes a missing height or width for 1.
  if (p.flip_height() && layer.rank(x) > 2) x = reversed(layer, x, 2);
  if (p.flip_width() && layer.rank(x) > 3) x = reversed(layer, x, 3);
  return {x};
}

Values shuffle_channel(Layer& layer) {
  const Index groups = layer.definition().shuffle_channel_param().group();
  const Index channels = layer.size(layer.bottom(), 1);
  require(groups > 0 && channels % groups == 0, "{} groups do not divide {} channels; correct group", groups, channels);
  const ValueId grouped = layer.reshape(layer.bottom(), 1, 1, {groups, -1});
  Shape order = axis_range(0, layer.rank(grouped));
  std::swap(order[1], order[2]);
  return {layer.reshape(layer.transpose(grouped, order), 1, 2, {-1})};
}

Values reorg(Layer& layer) {
  const pb::ReorgParameter& p = layer.definition().reorg_param();
  const Index s = p.stride();
  require(s > 0, "it has no stride; set one");
  require(layer.rank(layer.bottom()) == 4, "it needs an N x C x H x W input, not {}",
          to_string(layer.shape(layer.bottom())));
  ValueId x = layer.bottom();
  if (p.reverse()) {
    x = layer.transpose(layer.reshape(x, 1, 1, {s, s, -1}), {0, 3, 4, 1, 5, 2});
    return {layer.reshape(layer.reshape(x, 4, 2, {-1}), 2, 2, {-1})};
  }
  // Darknet reads the values as N x C/ss x H x s x W x s, and what it makes of them as N x Css x H/s x W/s.
  const auto reinterpret = [&](ValueId value, Index block, Index new_block) {
    const ValueId blocks = layer.reshape(layer.reshape(value, 3, 1, {-1, block}), 2, 1, {-1, block});
    return layer.reshape(blocks, 0, 6, {0, -1, 0, new_block, 0, new_block});
  };
  x = layer.reshape(layer.transpose(reinterpret(x, 1, s), {0, 3, 5, 1, 2, 4}), 1, 3, {-1});
  return {layer.reshape(layer.reshape(reinterpret(x, s, 1), 4, 2, {-1}), 2, 2, {-1})};
}

Values batch_reindex(Layer& layer) {
  require(layer.rank(layer.bottom(1)) == 1, "its indices, {}, are not a vector",
          to_string(layer.shape(layer.bottom(1))));
  return {layer.node(op::Gather{0}, layer.bottoms())};
}

Values filter(Layer& layer) {
  const ValueId selector = layer.reshape(layer.bottoms().back(), 1, layer.rank(layer.bottoms().back()) - 1, {});
  const ValueId chosen = layer.node(op::NonZero{}, {selector});
  Values tops;
  for (Index i = 0; i + 1 < layer.bottom_count(); ++i) {
    require(layer.size(layer.bottom(i), 0) == layer.size(selector, 0), "its bottoms differ in batch");
    tops.push_back(layer.node(op::Gather{0}, {layer.bottom(i), chosen}));
  }
  return tops;
}

constexpr LayerType kMovementTypes[] = {
    {"BatchReindex", batch_reindex, {}, {2}},
    {"Concat", concat, {"concat_param"}, {1, kAny}},
    {"Filter", filter, {}, {2, kAny}, {1, kAny}},
    {"Flatten", flatten, {"flatten_param"}},
    {.name = "Flip", .lower = flip, .blocks = {"flip_param"}, .origin = "caffe-windows"},
    {.name = "Permute", .lower = permute, .blocks = {"permute_param"}, .origin = "SSD"},
    {.name = "Reorg",
     .lower = reorg,
     .blocks = {"reorg_param"},
     .origin = "MobileNet-YOLO",
     .remark = "In Darknet's order."},
    {"Reshape", reshape, {"reshape_param"}},
    {.name = "ShuffleChannel", .lower = shuffle_channel, .blocks = {"shuffle_channel_param"}, .origin = "ShuffleNet"},
    {"Slice", slice, {"slice_param"}, {1}, {1, kAny}},
    {"Split", split, {}, {1}, {1, kAny}},
    {"Tile", tile, {"tile_param"}},
};

}  // namespace

std::span<const LayerType> movement_layers() { return kMovementTypes; }

}  // namespace netc::caffe
