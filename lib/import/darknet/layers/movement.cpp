#include "darknet/layers.h"

namespace netc::darknet {
namespace {

// The channels of each block's first pixel come first.
ValueId space_to_depth(Builder& b, ValueId x, Index stride) {
  const ValueId blocks = b.reshape(b.reshape(x, 3, 1, {-1, stride}), 2, 1, {-1, stride});
  return b.reshape(b.transpose(blocks, {0, 3, 5, 1, 2, 4}), 1, 3, {-1});
}

Index block_side(Builder& b, Section& section, ValueId x) {
  section.refuse("reverse", "depth to space");
  const Index stride = section.integer("stride", 1, 1);
  require(b.size(x, 2) % stride == 0 && b.size(x, 3) % stride == 0,
          "its stride, {}, does not divide the sides of its input, {}; change the net's width and height", stride,
          to_string(b.shape(x)));
  return stride;
}

}  // namespace

Blob identity(Net& net, Section& /*section*/) {
  const Blob x = net.previous();
  net.begin(net.numbered("identity"), {x});
  return net.end(x.value);
}

Blob route(Net& net, Section& section) {
  const std::vector<Blob> sources = net.listed("layers");
  const Index groups = section.integer("groups", 1, 1);
  const Index group = section.integer("group_id", 0);
  Builder b = net.begin(net.numbered(sources.size() > 1 ? "concat" : groups > 1 ? "slice" : "identity"), sources);
  require(group < groups, "group_id is {}, but there are {} groups; count them from 0", group, groups);
  if (sources.size() == 1 && groups == 1) return net.end(sources[0].value);
  const Values parts = map_each(sources, [&](const Blob& source) {
    const ValueId x = as_image(b, source);
    const Index channels = b.size(x, 1);
    const Index share = channels / groups;
    require(share * groups == channels, "{} groups do not divide the {} channels of '{}'; correct groups", groups,
            channels, source.name);
    return groups == 1 ? x : b.node(op::Crop{1, {group * share, 0, 0}, {channels - (group + 1) * share, 0, 0}}, {x});
  });
  return net.end(parts.size() == 1 ? parts[0] : b.concat(parts, 1));
}

// YOLOv2's takes its input's memory for a larger image with fewer channels, moves that image's blocks into channels,
// and takes the result for a smaller image.
Blob reorg(Net& net, Section& section) {
  const Blob input = net.previous();
  Builder b = net.begin(net.numbered("reorg"), {input});
  const ValueId x = as_image(b, input);
  const Index stride = block_side(b, section, x);
  require(b.size(x, 1) % (stride * stride) == 0,
          "the square of its stride, {}, does not divide {} channels; correct it", stride, b.size(x, 1));
  const ValueId sizes = b.node(op::Positions{0}, {x});  // What is made of this only gives shapes.
  const ValueId larger = b.transpose(b.reshape(sizes, 1, 1, {-1, stride, stride}), {0, 1, 4, 2, 5, 3});
  const ValueId moved = b.transpose(b.reshape_like(x, larger), {0, 3, 5, 1, 2, 4});
  return net.end(b.reshape_like(moved, space_to_depth(b, sizes, stride)));
}

Blob reorg3d(Net& net, Section& section) {
  const Blob input = net.previous();
  Builder b = net.begin(net.numbered("reorg"), {input});
  const ValueId x = as_image(b, input);
  return net.end(space_to_depth(b, x, block_side(b, section, x)));
}

// It takes the centre at the cfg's size, and the same margins at any other.
Blob crop(Net& net, Section& section) {
  const Blob input = net.previous();
  Builder b = net.begin(net.numbered("crop"), {input});
  const ValueId x = as_image(b, input);
  const Index down = b.size(x, 2) - section.integer("crop_height", 1, 1);
  const Index across = b.size(x, 3) - section.integer("crop_width", 1, 1);
  require(down >= 0 && across >= 0, "its crop is larger than its input, {}; correct it", to_string(b.shape(x)));
  const ValueId centre = b.node(op::Crop{2, {down / 2, across / 2}, {down - down / 2, across - across / 2}}, {x});
  return net.end(section.integer("noadjust", 0) != 0 ? centre : b.linear(centre, 2, -1));
}

}  // namespace netc::darknet
