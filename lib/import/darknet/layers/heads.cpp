#include "darknet/darknet.h"
#include "darknet/layers.h"

// A head gives a row for each anchor of each cell: the box's centre and size as shares of the image, its objectness,
// and each class's score.
namespace netc::darknet {
namespace {

enum class Squashing { kNone, kLogistic, kSoftmax };

struct Head {
  Index classes = 0;
  std::vector<float> anchors;     // Width and height of each.
  bool has_pixel_anchors = true;  // Otherwise they are in cells.
  bool has_new_coords = false;    // The layer before it has squashed all values, and sizes are squares.
  float centre_scale = 1;
  Squashing class_squashing = Squashing::kLogistic;
};

std::vector<float> anchors_of(Section& section, Shape mask) {
  const std::vector<float> all = section.numbers("anchors");
  const Index count = section.integer("num", 1, 1);
  if (mask.empty()) mask = axis_range(0, std::min(count, kMaxListLength));
  std::vector<float> chosen;
  for (const Index anchor : mask) {
    require(anchor >= 0 && anchor < std::min(count, std::ssize(all) / 2),
            "it takes anchor {}, but num is {} and anchors has {} pairs; correct one of them, or mask", anchor, count,
            all.size() / 2);
    chosen.insert(chosen.end(), {all[2 * anchor], all[2 * anchor + 1]});
  }
  return chosen;
}

// The box's few fields are worked on as planes, and the classes as rows, so that both fill vectors.
Blob decode(Net& net, Builder& b, const Blob& input, const Head& head) {
  const ValueId x = as_image(b, input);
  const Index anchors = std::ssize(head.anchors) / 2;
  const Index length = 5 + head.classes;
  require(b.size(x, 1) == anchors * length,
          "its input has {} channels, which do not suit {} anchors of {} classes; set filters={} in the layer before "
          "it, or correct classes",
          b.size(x, 1), anchors, head.classes, anchors * length);
  if (input.weights.size() == 2)
    net.weights.count_classes(head.classes, anchors * (element_count(b.shape(input.weights[0])) / b.size(x, 1) + 1));
  const Values fields = b.outputs(op::Split{2, 4, {2, 4, 5}}, {b.reshape(x, 1, 1, {anchors, length})});
  const auto squashed = [&](ValueId field) { return head.has_new_coords ? field : b.apply(field, Function::kSigmoid); };
  const auto by_cell = [&](ValueId planes) { return b.transpose(planes, {0, 3, 4, 1, 2}); };

  const ValueId grid = b.width_and_height(x);
  const ValueId plane = b.mean(fields[2], {0, 1});
  const ValueId cells = b.concat({b.node(op::Positions{4}, {plane}), b.node(op::Positions{3}, {plane})}, 2);
  const ValueId offsets = b.linear(squashed(fields[0]), head.centre_scale, (1 - head.centre_scale) / 2);
  const ValueId centres = b.multiply(b.broadcast(offsets, Function::kAdd, cells), b.power(grid, -1), 2);

  const ValueId unit = head.has_pixel_anchors ? b.width_and_height(net.input().value) : grid;
  const ValueId shares = b.combine(b.constant(Tensor({anchors, 2}, head.anchors)), Function::kDiv, unit, 1);
  const ValueId factors = head.has_new_coords ? b.linear(b.power(fields[1], 2), 4) : b.apply(fields[1], Function::kExp);
  const ValueId sizes = b.multiply(factors, shares, 1);

  const ValueId objectness = by_cell(squashed(fields[2]));
  ValueId classes = by_cell(fields[3]);
  if (head.class_squashing == Squashing::kSoftmax) classes = b.node(op::Softmax{4}, {classes});
  if (head.class_squashing == Squashing::kLogistic) classes = squashed(classes);
  const ValueId scores = b.broadcast(classes, Function::kMul, objectness);
  Blob rows = net.end(b.reshape(b.concat({by_cell(centres), by_cell(sizes), objectness, scores}, 4), 1, 3, {-1}));
  rows.classes = head.classes;
  return rows;
}

}  // namespace

Blob yolo(Net& net, Section& section) {
  const Blob x = net.previous();
  Builder b = net.begin(net.numbered("yolo"), {x});
  return decode(net, b, x,
                {.classes = section.integer("classes", 20, 1),
                 .anchors = anchors_of(section, section.integers("mask")),
                 .has_new_coords = section.integer("new_coords", 0) != 0,
                 .centre_scale = section.number("scale_x_y", 1)});
}

Blob region(Net& net, Section& section) {
  const Blob x = net.previous();
  const std::string name = "detection_out";
  Builder b = net.begin(net.blobs.contains(name) ? net.numbered(name) : name, {x});
  section.refuse("tree", "a hierarchy of classes");
  require(section.integer("coords", 4) == 4, "its boxes do not have four coordinates; use a net with coords=4");
  require(section.integer("classfix", 0, -1) != -1,
          "classfix=-1 is not supported; remove it, and use a threshold of 0.5");
  return decode(net, b, x,
                {.classes = section.integer("classes", 20, 1),
                 .anchors = anchors_of(section, {}),
                 .has_pixel_anchors = false,
                 .class_squashing = section.integer("softmax", 0) != 0 ? Squashing::kSoftmax : Squashing::kNone});
}

}  // namespace netc::darknet
