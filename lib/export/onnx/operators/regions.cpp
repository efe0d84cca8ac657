#include "onnx/mapping.h"
#include "onnx/operators/nms.h"

namespace netc::onnx {
namespace {

// Halves go away from zero, where ONNX's Round takes them to the even number.
Wire rounded(Wire x) {
  const Wire size = call("Abs", {x});
  const Wire whole = call("Floor", {size});
  const Wire nearest = whole + to_floats(at_least(size - whole, 0.5F));
  return call("Sign", {x}) * nearest;
}

// bins x regions x side: 1 where a pixel lies in a bin. `start` and `end` are regions x 1, in the image.
Wire bin_masks(Wire start, Wire end, Index bins, Wire side, float scale) {
  Network& network = *side.network;
  const Wire origin = rounded(start) * scale;
  const Wire step = maximum((rounded(end) + 1) * scale - origin, 0.1F) / bins;
  const Wire numbers = unsqueeze(to_floats(range(network.integers({bins}))), {1, 2});
  const Wire pixels = to_floats(range(side));
  const Wire has_begun = at_least(pixels, call("Floor", {numbers * step + origin}));
  return to_floats(both(has_begun, greater(call("Ceil", {(numbers + 1) * step + origin}), pixels)));
}

// A bin is a rectangle, so its sum is a product with a mask of rows, and then with one of columns.
Wire position_sensitive_means(const op::RoiPool& op, Wire regions, const Node& node, Mapping& m) {
  const ValueId x = node.inputs[0];
  const Wire channels = m.size(x, 1) / (op.bins[0] * op.bins[1]);
  const Wire items = m.size(x, 0);
  const Wire height = m.size(x, 2);
  const Wire width = m.size(x, 3);
  const Wires fields = split(regions, 1, Shape(5, 1));
  const Wire rows = bin_masks(fields[2], fields[4], op.bins[0], height, op.scale);
  const Wire columns = transpose(bin_masks(fields[1], fields[3], op.bins[1], width, op.scale), {1, 0, 2});

  // The items are stacked, so that the mask of rows also chooses among them.
  const Wire is_own = unsqueeze(to_floats(binary("Equal", to_integers(fields[0]), range(items))), {2});
  const Wire stacked_rows = reshape(unsqueeze(rows, {2}) * is_own, {op.bins[0], -1, items * height});
  const Wire planes =
      transpose(reshape(m.input(node), {items, channels, op.bins[0], op.bins[1], height, width}), {2, 0, 4, 1, 3, 5});
  const Wire bands = call("MatMul", {stacked_rows, reshape(planes, {0, items * height, -1})});
  const Wire cells = reshape(bands, {op.bins[0], -1, channels, op.bins[1], width}) * unsqueeze(columns, {1});
  const Wire heights = unsqueeze(sum(rows, {2}, true), {3});
  const Wire areas = heights * unsqueeze(sum(columns, {2}, false), {1});
  return transpose(sum(cells, {4}, false) / maximum(areas, 1), {1, 2, 0, 3});
}

}  // namespace

// The boxes come decoded, as decoding.h describes.
Wires map(const op::Proposal& op, const Node& node, Mapping& m) {
  Network& network = m.network;
  const Wire image = reshape(m.input(node, 2), {-1});
  const bool has_two_scales = op.native && element_count(m.graph.shape(node.inputs[2])) > 3;
  const Wire least_sides = gather(image, network.integers({has_two_scales ? 3 : 2, 2})) * op.least_side;
  const Wire last_pixels = gather(image, network.integers({1, 0, 1, 0})) - 1;
  const Wire regions = maximum(minimum(reshape(m.input(node), {-1, 4}), last_pixels), 0);
  // A region's corners are pixels that belong to it.
  const Wire covered = regions + network.constant(Tensor({4}, {0, 0, 1, 1}));
  const Wires corners = split(covered, 1, {2, 2});
  const Wire is_large = reduce("ReduceMin", to_floats(at_least(corners[1] - corners[0], least_sides)), {1}, false);
  const Wire scores = where(greater(is_large, 0), reshape(m.input(node, 1), {-1}), op.native ? 0 : kLowest);

  const Wire length = minimum(m.size(node.inputs[0], 1), op.top_k);
  const Wires best = call("TopK", {scores, length}, {{"axis", 0}}, 2);
  const Ranking ranking{network.integers({1}), length, unsqueeze(gather(covered, best[1]), {0}),
                        unsqueeze(best[0], {0})};
  const Wire marks = squeeze(survivors(ranking, {kLowest, op.overlap_threshold, 1, op.keep_top_k}), 0);
  const Wire chosen = marked_rows(best[1], marks);
  return {gather(pad(regions, {0, 1}, {0, 0}, 0), chosen), gather(scores, chosen)};
}

Wires map(const op::RoiPool& op, const Node& node, Mapping& m) {
  const Wire regions = m.reshaped(node.inputs[1], {m.extents(node.inputs[1])[0], {5}});
  if (op.position_sensitive) return {position_sensitive_means(op, regions, node, m)};
  if (!(op.scale > 0))
    fail(ErrorKind::kModel, "ONNX has no pooling of regions at a scale of {}; make it positive", op.scale);
  return {call("MaxRoiPool", {m.input(node), regions}, {{"pooled_shape", op.bins}, {"spatial_scale", op.scale}})};
}

}  // namespace netc::onnx
