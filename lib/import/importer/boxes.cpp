#include "importer/boxes.h"

#include <algorithm>

namespace netc {
namespace {

op::SelectBoxes* find_selection(Graph& graph) {
  for (Node& node : graph.nodes) {
    if (auto* selection = std::get_if<op::SelectBoxes>(&node.op)) return selection;
  }
  return nullptr;
}

}  // namespace

op::SelectBoxes selection_for(BoxLayout layout, Index classes) {
  if (layout == BoxLayout::kYolov5) return {op::BoxFields::kProbabilities, classes, 0.45F};
  return {op::BoxFields::kScores, classes, 0.7F};
}

void add_detections(Graph& graph, const op::SelectBoxes& op, std::vector<ValueId> inputs,
                    std::vector<std::string> blobs) {
  const std::string name(kDetectionsName);
  graph.outputs.push_back({name, graph.add_node(op, std::move(inputs), {std::ssize(graph.layers)})});
  graph.layers.push_back({.name = name, .type = "nms", .inputs = std::move(blobs), .outputs = {name}});
}

void add_detections(Graph& graph, op::SelectBoxes op) {
  require(std::ranges::count(graph.outputs, kDetectionsName, &Port::name) == 0,
          "the net has an output '{}' already; leave out {}", kDetectionsName, Option::kBoxes);
  require(!graph.inputs.empty() && !graph.outputs.empty() && graph.shape(graph.inputs[0].value).size() == 4,
          "the net takes no image, so it gives no boxes; leave out {}", Option::kBoxes);
  const Port rows = graph.outputs.front();
  const Shape shape = graph.shape(rows.value);
  if (op.classes == 0 && shape.size() == 3) op.classes = shape[3 - op.box_axis()] - op.first_class();
  // No detector has more classes than boxes, so this catches the other layout.
  require(shape.size() == 3 && op.classes > 0 && op.classes <= shape[op.box_axis()],
          "the output '{}' is {}, and not {}; check {}", rows.name, to_string(shape),
          op.box_axis() == 1 ? "N x boxes x (5 + classes)" : "N x (4 + classes) x boxes", Option::kBoxes);
  add_detections(graph, op, {rows.value, graph.inputs.front().value}, {rows.name});
}

void apply_box_options(Graph& graph, const ModelOptions& options) {
  if (options.boxes) {
    const op::SelectBoxes wanted = selection_for(*options.boxes);
    const op::SelectBoxes* own = find_selection(graph);
    if (own == nullptr || own->layout != wanted.layout) add_detections(graph, wanted);
  }
  if (!options.overlap) return;
  if (!(*options.overlap >= 0 && *options.overlap <= 1))
    fail(ErrorKind::kUsage, "{} takes a share from 0 to 1, but got {}", Option::kOverlap, *options.overlap);
  op::SelectBoxes* selection = find_selection(graph);
  require(selection != nullptr, "{} is for the boxes of Darknet's and Ultralytics' detectors; leave it out, or add {}",
          Option::kOverlap, Option::kBoxes);
  selection->overlap_threshold = *options.overlap;
}

void refuse_box_options(const ModelOptions& options) {
  require(!options.boxes && !options.overlap, "{} does not apply to Caffe's files; leave it out",
          options.boxes ? Option::kBoxes : Option::kOverlap);
}

}  // namespace netc
