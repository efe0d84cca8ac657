#include "onnx_import/ultralytics.h"

#include <algorithm>
#include <charconv>

#include "importer/boxes.h"

namespace netc::onnx_import {
namespace {

constexpr Index kYolov5Side = 640;  // Its metadata has no size, and this is the default of its tools.

// The values are as Python prints them.
std::string_view property(const OnnxModel& model, std::string_view key) {
  const auto found = model.metadata.find(key);
  return found == model.metadata.end() ? "" : found->second;
}

Shape whole_numbers_in(std::string_view text) {
  Shape numbers;
  for (std::size_t at = 0; (at = text.find_first_of("0123456789", at)) != std::string_view::npos;) {
    std::int32_t number = 0;
    at = std::from_chars(text.data() + at, text.data() + text.size(), number).ptr - text.data();
    numbers.push_back(number);
  }
  return numbers;
}

// Takes the quoted text at the front.
std::string take_quoted(std::string_view& text) {
  std::string quoted;
  std::size_t at = 1;
  for (; at < text.size() && text[at] != text[0]; ++at) {
    if (text[at] == '\\' && text.find_first_of("\\'\"", at + 1) == at + 1) ++at;
    quoted += text[at];
  }
  text.remove_prefix(std::min(at + 1, text.size()));
  return quoted;
}

// Of {0: 'cat', 1: 'dog'} or ['cat', 'dog']. Empty unless there is one for each class from 0 on.
std::vector<std::string> class_names(const OnnxModel& model) {
  std::string_view text = property(model, "names");
  const bool has_keys = text.starts_with('{');
  if (!model.metadata.contains("stride") || (!has_keys && !text.starts_with('['))) return {};
  std::map<Index, std::string> by_class;
  while (text.find_first_of("'\"") != std::string_view::npos) {
    const std::size_t colon = has_keys ? text.find(':') : 0;
    const std::size_t quote = text.find_first_of("'\"", colon);
    const Shape key = has_keys ? whole_numbers_in(text.substr(0, colon)) : Shape{std::ssize(by_class)};
    if (quote == std::string_view::npos || key.size() != 1) return {};
    text.remove_prefix(quote);
    by_class[key[0]] = take_quoted(text);
  }
  if (by_class.empty() || by_class.rbegin()->first + 1 != std::ssize(by_class)) return {};
  return map_each(by_class, [](const auto& entry) { return entry.second; });
}

bool has_own_detections(const OnnxModel& model) {
  return std::ranges::any_of(
      model.graph.nodes, [](const OnnxNode& node) { return std::ranges::count(node.outputs, kDetectionsName) > 0; });
}

// If the first output holds just the fields that the metadata leads one to expect, in one of the two layouts.
std::optional<BoxLayout> stated_layout(const OnnxModel& model, const Graph& graph, Index classes) {
  const std::string_view task = property(model, "task");
  const bool selects =
      property(model, "end2end") == "True" || property(model, "args").find("'nms': True") != std::string_view::npos;
  const Shape& shape = graph.shape(graph.outputs[0].value);
  if (selects || task == "obb" || has_own_detections(model) || shape.size() != 3) return {};
  Index others = 0;  // A mask's coefficients, or key points.
  if (model.graph.outputs.size() == 2 && model.graph.outputs[1].sizes.value_or(Shape()).size() == 4)
    others = (*model.graph.outputs[1].sizes)[1];
  if (const Shape points = whole_numbers_in(property(model, "kpt_shape")); points.size() == 2)
    others = points[0] * points[1];
  if (shape[1] - 4 - classes == others) return BoxLayout::kYolov8;
  if (task.empty() && shape[2] - 5 - classes == others) return BoxLayout::kYolov5;
  return {};
}

Preprocessing preprocessing_of(const OnnxModel& model, Index channels) {
  const std::string_view task = property(model, "task");
  const auto has_rows = [](const Declaration& output) { return output.sizes && output.sizes->size() == 2; };
  if (task.empty() && std::ranges::any_of(model.graph.outputs, has_rows)) return {};  // YOLOv5's classifiers differ.
  return {.color = channels == 3 ? std::optional(ColorMode::kRgb) : std::nullopt,
          .resize = task == "classify" ? ResizeMode::kCrop : ResizeMode::kLetterbox,
          .scale = {1 / 255.0F}};
}

bool asks_for_detections(const OnnxModel& model, const ModelOptions& options) {
  return std::ranges::count(options.outputs, kDetectionsName) > 0 && !model.graph.outputs.empty() &&
         !has_own_detections(model);
}

void keep_outputs(Graph& graph, const std::vector<std::string>& names) {
  const std::vector<Port> all = std::exchange(graph.outputs, {});
  for (const std::string& name : names) {
    const auto port = std::ranges::find(all, name, &Port::name);
    require(port != all.end(), "the file does not say that it gives {}; say how with {}", name, Option::kBoxes);
    if (std::ranges::count(graph.outputs, name, &Port::name) == 0) graph.outputs.push_back(*port);
  }
}

}  // namespace

ModelOptions lowering_options(const OnnxModel& model, ModelOptions options) {
  if (asks_for_detections(model, options)) {
    std::erase(options.outputs, kDetectionsName);
    options.outputs.emplace(options.outputs.begin(), model.graph.outputs[0].name);
  }
  if (model.graph.inputs.size() != 1 || class_names(model).empty()) return options;
  Shape shape = model.graph.inputs[0].sizes.value_or(Shape());
  Shape sides = whole_numbers_in(property(model, "imgsz"));
  if (sides.empty()) sides = {kYolov5Side};
  const Shape usual{1, 3, sides.front(), sides.back()};
  if (shape.size() != 4) return options;
  for (std::size_t axis = 0; axis < 4; ++axis) shape[axis] = shape[axis] == 0 ? usual[axis] : shape[axis];
  options.input_shapes.emplace(model.graph.inputs[0].name, shape);
  return options;
}

void add_meaning(const OnnxModel& model, const ModelOptions& options, Import& imported) {
  Graph& graph = imported.graph;
  const Shape image = graph.inputs.size() == 1 ? graph.shape(graph.inputs[0].value) : Shape();
  std::vector<std::string> labels = image.size() == 4 ? class_names(model) : std::vector<std::string>();
  const Index classes = std::ssize(labels);
  if (classes > 0) imported.pictures = {preprocessing_of(model, image[1]), std::move(labels)};
  if (!options.outputs.empty() && !asks_for_detections(model, options)) return;

  const std::optional<BoxLayout> layout = classes > 0 ? stated_layout(model, graph, classes) : std::nullopt;
  if (layout && options.boxes.value_or(*layout) == *layout)
    add_detections(graph, selection_for(*layout, classes), {graph.outputs[0].value, graph.inputs[0].value},
                   {graph.outputs[0].name});
  apply_box_options(graph, options);
  if (!options.outputs.empty()) keep_outputs(graph, options.outputs);
}

}  // namespace netc::onnx_import
