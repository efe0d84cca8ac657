#include <limits>

#include "onnx/decoding.h"
#include "onnx/trials.h"
#include "reference/evaluate.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

// So many values for each cell of the map, as SSD lays them out.
ValueId per_cell(Drawing& d, ValueId map, Index count) {
  return d.b.flatten(d.b.transpose(d.conv(map, count, {1, 1}, {{1, 1}, {0, 0}, {1, 1}}), {0, 2, 3, 1}), 1);
}

Values ssd(Drawing& d) {
  const ValueId image = d.input({d.pick(1, 2), 3, d.pick(6, 9), d.pick(6, 9)});
  const ValueId map = d.conv(image, 4, {3, 3}, {{2, 2}, {1, 1}, {1, 1}});
  op::PriorBox priors{
      .widths = {2.3F, 4.1F}, .heights = {3.7F, 2.9F}, .variances = {0.1F, 0.15F, 0.2F, 0.5F}, .clip = d.one_in(2)};
  if (d.one_in(3)) priors.image_size = {11, 13};
  if (d.one_in(3)) priors.steps = {1.5F, 2.5F};
  const op::DetectionOutput op{
      .classes = d.pick(1, 4),
      .background = d.pick(-1, 1),
      .share_location = !d.one_in(3),
      .coding = d.one_of({op::BoxCoding::kCorner, op::BoxCoding::kCenterSize, op::BoxCoding::kCornerSize}),
      .variance_in_target = d.one_in(3),
      .score_threshold = d.one_of({std::numeric_limits<float>::lowest(), 0.0F, 0.25F, 0.5F, 0.75F, 9.0F}),
      .overlap_threshold = d.one_of({0.0F, 0.13F, 0.31F, 0.63F, 1.5F}),
      .eta = d.one_of({1.0F, 0.9F}),
      .top_k = d.one_of({-1, 0, 3, 10, 10, 1000}),
      .keep_top_k = d.one_of({-1, 0, 1, 7, 7, 1000}),
      .clip = d.one_in(3)};
  const ValueId offsets = per_cell(d, map, 2 * 4 * (op.share_location ? 1 : op.classes));
  const ValueId scores = per_cell(d, map, 2 * op.classes);
  const ValueId boxes = d.b.node(priors, {map, image});
  return {d.b.node(op, {offsets, d.one_in(2) ? d.coarse(scores) : scores, boxes}), boxes};
}

Values yolo(Drawing& d) {
  op::YoloOutput op{.classes = d.pick(1, 3),
                    .boxes = d.sizes(d.pick(1, 2), 1, 3),
                    .softmax = d.one_in(2),
                    .least_score = d.one_of({0.0F, 0.3F, 0.4F, 2.0F}),
                    .least_overlap = d.one_of({0.0F, 0.2F, 0.45F})};
  Values maps;
  for (const Index boxes : op.boxes) {
    maps.push_back(d.input({2, boxes * (5 + op.classes), d.pick(1, 3), d.pick(1, 3)}));
    for (Index box = 0; box < boxes; ++box) {
      op.widths.push_back(static_cast<float>(d.pick(1, 3)));
      op.heights.push_back(static_cast<float>(d.pick(1, 3)));
    }
  }
  return {d.b.node(op, maps)};
}

op::RoiPool region_pooling(Drawing& d) { return {{2, 3}, d.one_of({0.125F, 0.25F}), d.one_in(2)}; }

// As Faster R-CNN and R-FCN. With a large least side there is no region at all.
Values proposals(Drawing& d) {
  const ValueId map = d.input({1, 12, d.pick(3, 5), d.pick(3, 5)});
  const op::Proposal op{.anchors = {-4, -4, 11, 11, -9, 0, 16, 7},
                        .stride = 8,
                        .least_side = d.one_of({2.0F, 9.0F, 9.0F, 500.0F}),
                        .native = d.one_in(2),
                        .top_k = d.one_of({10, 6000}),
                        .keep_top_k = d.one_of({4, 300}),
                        .overlap_threshold = d.one_of({0.31F, 0.71F})};
  const auto head = [&](Index count) { return d.conv(map, count, {1, 1}, {{1, 1}, {0, 0}, {1, 1}}); };
  const Tensor image = d.one_in(2) ? Tensor({1, 3}, {37, 43, 1}) : Tensor({1, 4}, {37, 43, 0.5F, 1.5F});
  Values results = d.b.outputs(op, {head(4), head(8), d.b.constant(image)});
  results.push_back(d.inner_product(d.b.node(region_pooling(d), {map, results[0]}), 3));
  return results;
}

// Some are empty, inside out, outside the map, or on halves of pixels.
Values given_regions(Drawing& d) {
  const ValueId map = d.input({2, 6, d.pick(3, 6), d.pick(3, 6)});
  const ValueId fields = d.input({7, 5});
  const Values parts = d.b.outputs(op::Split{1, 2, {1}}, {fields});
  const ValueId corners = d.b.linear(d.one_in(2) ? d.coarse(parts[1]) : parts[1], 26, 4);
  return {d.b.node(region_pooling(d), {map, d.b.concat({d.b.apply(parts[0], Function::kThreshold), corners}, 1)})};
}

Values decoded_boxes(Drawing& d) {
  const op::SelectBoxes op{.layout = d.one_of({op::BoxFields::kScores, op::BoxFields::kProbabilities}),
                           .classes = d.pick(1, 3),
                           .overlap_threshold = d.one_of({0.0F, 0.2F, 0.45F}),
                           .score_threshold = d.one_of({0.0F, 0.3F, 2.0F}),
                           .keep_top_k = d.one_of({1, 5, 1000})};
  const ValueId image = d.input({2, op.first_class() + op.classes + d.pick(0, 1), d.pick(2, 5), d.pick(2, 5)});
  const ValueId planes = d.b.reshape(d.b.apply(image, Function::kAbs), 2, 2, {-1});
  Values inputs{op.box_axis() == 2 ? planes : d.b.transpose(planes, {0, 2, 1})};
  if (d.one_in(2)) inputs.push_back(image);
  return {d.b.node(op, inputs)};
}

TEST_CASE("ONNX Runtime selects decoded boxes as the reference does") {
  Trials trials;
  trials.add_drawings("boxes", 16, decoded_boxes);
  CHECK(trials.resized() > 30);
  trials.check();
}

TEST_CASE("ONNX Runtime gives Caffe's rows of detections, in Caffe's order") {
  Trials trials;
  trials.add_drawings("ssd", 60, ssd);
  trials.add_drawings("yolo", 16, yolo);
  CHECK(trials.resized() > 250);
  trials.check();
}

TEST_CASE("ONNX Runtime proposes and pools regions as the reference does") {
  Trials trials;
  trials.add_drawings("proposals", 16, proposals);
  trials.add_drawings("regions", 12, given_regions);
  CHECK(trials.resized() > 60);
  trials.check();
}

TEST_CASE("Raw detections are the decoded boxes and every class's score") {
  Drawing d;
  const op::DetectionOutput op{.classes = 2, .coding = op::BoxCoding::kCenterSize};
  const ValueId priors = d.b.constant(Tensor({1, 2, 4}, {0.2F, 0.2F, 0.6F, 0.4F, 0.1F, 0.1F, 0.2F, 0.2F}));
  const ValueId offsets = d.input({1, 4});
  const ValueId found = d.add(op, {offsets, d.input({1, 2}), priors});
  Graph graph = d.graph;
  graph.outputs = {{"found", found}};
  onnx::end_at_decoded_boxes(graph);
  CHECK(graph.outputs.at(0).name == "found_boxes");
  CHECK(graph.outputs.at(1).name == "found_scores");
  // The centre moves by 0.1 * 5 widths, and the height doubles.
  check_close(reference::run(graph, std::vector{Tensor({1, 4}, {5, 0, 0, 3.465736F}), Tensor({1, 2}, {0.25F, 0.75F})}),
              std::vector{Tensor({1, 1, 4}, {0.4F, 0.1F, 0.8F, 0.5F}), Tensor({1, 1, 2}, {0.25F, 0.75F})});

  CHECK_THAT(error_of([&] { onnx::Export(d.finish({d.relu(found)}), {.raw_detections = true}); }),
             mentions("layer 'DetectionOutput0': --raw-detections"));
}

}  // namespace
}  // namespace netc::test
