#include "onnx/decoding.h"

#include <functional>
#include <utility>

#include "graph/builder.h"
#include "graph/uses.h"

namespace netc::onnx {
namespace {

// y lines up with x from `axis` on, and is repeated where its size is 1.
ValueId spread(Builder& b, ValueId x, Function function, ValueId y, Index axis) {
  return b.node(op::Elementwise{{{.function = function, .alpha = 1, .axis = axis, .broadcast = true}}}, {x, y});
}

Values halves(Builder& b, ValueId x) { return b.outputs(op::Split{b.rank(x) - 1, 2}, {x}); }

ValueId corners_around(Builder& b, ValueId centres, ValueId half_sizes) {
  return b.concat({b.subtract(centres, half_sizes), b.add(centres, half_sizes)}, b.rank(centres) - 1);
}

// The priors' centres and sizes line up with the offsets from axis 1 on.
ValueId decode_centres(Builder& b, ValueId offsets, ValueId centres, ValueId sizes) {
  const Values by = halves(b, offsets);
  return corners_around(b, spread(b, spread(b, by[0], Function::kMul, sizes, 1), Function::kAdd, centres, 1),
                        spread(b, b.apply(by[1], Function::kExp), Function::kMul, b.linear(sizes, 0.5F), 1));
}

// N x (boxes * fields) x H x W as N x H x W x boxes x fields.
ValueId by_cell(Builder& b, ValueId map, Index boxes) {
  return b.transpose(b.reshape(map, 1, 1, {boxes, -1}), {0, 3, 4, 1, 2});
}

// N x H x W x boxes x fields as N x P x fields.
ValueId as_list(Builder& b, ValueId cells) { return b.reshape(cells, 1, 3, {-1}); }

// 1 x H x W x boxes x 2: each box's column and row. Only the shape of `cells` counts.
ValueId cell_positions(Builder& b, ValueId cells) {
  const ValueId plane = b.sum(cells, {0, 4});
  return b.concat({b.node(op::Positions{2}, {plane}), b.node(op::Positions{1}, {plane})}, 4);
}

Values decode(Builder& b, const op::DetectionOutput& op, const Values& inputs) {
  const auto per_prior = [&](ValueId x, Index axis, Shape sizes) {
    sizes.insert(sizes.begin(), -1);
    return b.reshape(x, axis, b.rank(x) - axis, std::move(sizes));
  };
  const auto row = [&](ValueId x, float index) { return b.node(op::Gather{0}, {x, b.scalar(index)}); };
  const ValueId table = row(b.reshape(inputs[2], 3, b.rank(inputs[2]) - 3, {}), 0);
  const Shape prior_shape = op.share_location ? Shape{4} : Shape{1, 4};
  const ValueId priors = per_prior(row(table, 0), 0, prior_shape);
  const ValueId scores = per_prior(inputs[1], 1, {op.classes});

  ValueId offsets = per_prior(inputs[0], 1, op.share_location ? Shape{4} : Shape{op.classes, 4});
  if (!op.variance_in_target) offsets = spread(b, offsets, Function::kMul, per_prior(row(table, 1), 0, prior_shape), 1);
  const Values ends = halves(b, priors);
  const ValueId sizes = b.subtract(ends[1], ends[0]);
  if (op.coding == op::BoxCoding::kCornerSize)
    offsets = spread(b, offsets, Function::kMul, b.concat({sizes, sizes}, b.rank(sizes) - 1), 1);
  const ValueId boxes = op.coding == op::BoxCoding::kCenterSize
                            ? decode_centres(b, offsets, b.linear(b.add(ends[0], ends[1]), 0.5F), sizes)
                            : spread(b, offsets, Function::kAdd, priors, 1);
  return {op.clip ? b.apply(boxes, Function::kClip, 0, 1) : boxes, scores};
}

Values decode(Builder& b, const op::YoloOutput& op, const Values& maps) {
  std::vector<Values> lists(3);
  for (std::size_t i = 0, anchor = 0; i < maps.size(); ++i) {
    const Values fields = b.outputs(op::Split{4, 4, {2, 4, 5}}, {by_cell(b, maps[i], op.boxes[i])});
    const ValueId positions = cell_positions(b, fields[2]);
    const ValueId ones = b.linear(halves(b, positions)[0], 0, 1);
    const ValueId sides = b.concat({b.mean(b.sum(ones, {2}), {1}), b.mean(b.sum(ones, {1}), {2})}, 4);
    std::vector<float> half_anchors;
    for (Index box = 0; box < op.boxes[i]; ++box, ++anchor)
      half_anchors.insert(half_anchors.end(), {op.widths[anchor] / 2, op.heights[anchor] / 2});

    const ValueId centres = b.broadcast(b.apply(fields[0], Function::kSigmoid), Function::kAdd, positions);
    const ValueId half_sizes =
        b.multiply(b.apply(fields[1], Function::kExp), b.constant(Tensor({op.boxes[i], 2}, half_anchors)), 3);
    const ValueId classes = op.softmax ? b.node(op::Softmax{4}, {fields[3]}) : b.apply(fields[3], Function::kSigmoid);
    lists[0].push_back(as_list(b, corners_around(b, b.broadcast(centres, Function::kDiv, sides),
                                                 b.broadcast(half_sizes, Function::kDiv, sides))));
    lists[1].push_back(as_list(b, b.broadcast(classes, Function::kMul, b.apply(fields[2], Function::kSigmoid))));
    lists[2].push_back(as_list(b, fields[3]));
  }
  return map_each(lists, [&](const Values& parts) { return parts.size() == 1 ? parts[0] : b.concat(parts, 1); });
}

Values decode(Builder& b, const op::SelectBoxes& op, const Values& inputs) {
  const ValueId rows = op.box_axis() == 1 ? inputs[0] : b.transpose(inputs[0], {0, 2, 1});
  const auto fields = [&](Index first, Index count) {
    return b.node(op::Crop{2, {first}, {b.size(rows, 2) - first - count}}, {rows});
  };
  Values box = {fields(0, 2), fields(2, 2)};
  for (ValueId& pair : box) {
    if (inputs.size() == 2) pair = b.combine(pair, Function::kDiv, b.width_and_height(inputs[1]), 2);
  }
  ValueId scores = fields(op.first_class(), op.classes);
  if (op.layout == op::BoxFields::kProbabilities) scores = b.broadcast(scores, Function::kMul, fields(4, 1));
  return {corners_around(b, box[0], b.linear(box[1], 0.5F)), scores};
}

Values decode(Builder& b, const op::Proposal& op, const Values& inputs) {
  const Index count = std::ssize(op.anchors) / 4;
  const ValueId offsets = by_cell(b, inputs[1], count);
  const Values ends = halves(b, b.constant(Tensor({count, 4}, op.anchors)));
  const ValueId sizes = b.linear(b.subtract(ends[1], ends[0]), 1, 1);  // Both corners are pixels of the anchor.
  const ValueId origins = b.reshape(b.linear(cell_positions(b, offsets), op.stride), 0, 1, {});
  const ValueId centres = b.add(b.add(origins, ends[0], 2), b.linear(sizes, 0.5F), 2);
  const ValueId boxes = decode_centres(b, offsets, centres, b.reshape(sizes, 0, 0, {1, 1}));
  const ValueId foreground = b.outputs(op::Split{1, 2}, {inputs[0]})[1];
  return {as_list(b, boxes), b.reshape(b.transpose(foreground, {0, 2, 3, 1}), 1, 3, {-1, 1}), inputs[2]};
}

// Gives each node for which `wanted` holds its decoded inputs.
void decode_nodes(Graph& graph, const std::function<bool(const Node&)>& wanted) {
  for (Node& node : std::exchange(graph.nodes, {})) {
    const auto visit = [&](const auto& op) {
      Builder builder(graph, node.layers);
      if constexpr (requires { decode(builder, op, node.inputs); }) node.inputs = decode(builder, op, node.inputs);
    };
    if (wanted(node)) within(graph.locate(node), [&] { std::visit(visit, node.op); });
    graph.nodes.push_back(std::move(node));
  }
}

}  // namespace

void separate_decoding(Graph& graph) {
  decode_nodes(graph, [](const Node& node) { return has_counted_outputs(node.op); });
}

void end_at_decoded_boxes(Graph& graph) {
  decode_nodes(graph, [](const Node& node) { return gives_detections(node.op); });
  const std::vector<Uses> uses = find_uses(graph);
  for (const Node& node : graph.nodes) {
    if (!gives_detections(node.op) || uses[node.outputs[0]].readers.empty()) continue;
    throw Error(ErrorKind::kModel,
                diagnose("{} would end the net here, but other layers read its detections; leave the option out, "
                         "or name this layer's top with {}",
                         Option::kRawDetections, Option::kOutputs),
                graph.locate(node));
  }
  for (Port& output : std::exchange(graph.outputs, {})) {
    const Index writer = uses[output.value].writer;
    if (writer == kNoNode || !gives_detections(graph.nodes[writer].op)) {
      graph.outputs.push_back(std::move(output));
      continue;
    }
    graph.outputs.push_back({output.name + "_boxes", graph.nodes[writer].inputs[0]});
    graph.outputs.push_back({output.name + "_scores", graph.nodes[writer].inputs[1]});
  }
  remove_unused(graph);
}

}  // namespace netc::onnx
