#include "inference/annotate.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "api/tensor_files.h"
#include "image/canvas.h"
#include "image/picture_file.h"

namespace netc {
namespace {

std::string caption(const std::string& name, Index index, float score) {
  return fmt::format("{}: {:.0f}%", name_or_number(name, index), 100 * score);
}

Picture draw_boxes(Canvas canvas, const std::vector<Detection>& detections) {
  const auto pixel = [&](float position) -> Index {
    return std::isnan(position) ? 0 : std::lrint(position * static_cast<float>(canvas.zoom()));
  };
  // The best goes last, and so on top.
  for (auto found = detections.rbegin(); found != detections.rend(); ++found) {
    const Rectangle box{pixel(found->box[0]), pixel(found->box[1]), pixel(found->box[2]), pixel(found->box[3])};
    const Rgb color = class_color(found->label - 1);
    canvas.outline(box, color);
    canvas.label(box.left, box.top - canvas.label_height(), caption(found->name, found->label, found->score), color);
  }
  return canvas.picture();
}

Picture draw_classes(Canvas canvas, const std::vector<Summary>& summaries) {
  Index row = 0;
  for (const Summary& summary : summaries) {
    if (!summary.classifies) continue;
    const ClassScore& best = summary.top.front().front();
    const std::string text = summary.kind == OutputKind::kProbabilities ? caption(best.name, best.index, best.score)
                                                                        : name_or_number(best.name, best.index);
    canvas.label(0, row * canvas.label_height(), text, class_color(row));
    ++row;
  }
  return canvas.picture();
}

Size size_of_map(const Tensor& map) { return {map.shape()[3], map.shape()[2]}; }

std::vector<Index> classes_of(const OutputInfo& output, const Tensor& map) {
  const Index area = size_of_map(map).area();
  const float* values = map.data();
  if (output.kind == OutputKind::kClassMap) return {values, values + area};
  std::vector<Index> best(area);
  for (Index c = 1; c < map.shape()[1]; ++c) {
    for (Index i = 0; i < area; ++i) {
      if (values[c * area + i] > values[best[i] * area + i]) best[i] = c;
    }
  }
  return best;
}

// Class 0 is the background by custom, and stays clear.
Picture draw_segments(Canvas canvas, const Placement& seen, const OutputInfo& output, const Tensor& map,
                      const std::vector<std::string>& labels) {
  const std::vector<Index> classes = classes_of(output, map);
  std::map<Index, Rgb> colors;
  for (const Index index : classes) {
    if (index != 0 && !colors.contains(index)) colors.emplace(index, class_color(index - 1));
  }
  const auto cell = [&](Index pixel, double start, double length, Index cells) {
    const double position = (static_cast<double>(pixel) + 0.5) / static_cast<double>(canvas.zoom());
    return static_cast<Index>(std::floor((position - start) / length * static_cast<double>(cells)));
  };
  const Size grid = size_of_map(map);
  for (Index y = 0; y < canvas.picture().size.height; ++y) {
    const Index row = cell(y, seen.top, seen.height, grid.height);
    for (Index x = 0; x < canvas.picture().size.width && row >= 0 && row < grid.height; ++x) {
      const Index column = cell(x, seen.left, seen.width, grid.width);
      if (column < 0 || column >= grid.width) continue;
      if (const Index index = classes[row * grid.width + column]; index != 0) canvas.tint(x, y, colors[index]);
    }
  }
  Index top = 0;
  for (const auto& [index, color] : colors) {
    if (top + canvas.label_height() > canvas.picture().size.height) break;
    canvas.label(0, top, name_or_number(class_name(output, labels, index), index), color);
    top += canvas.label_height();
  }
  return canvas.picture();
}

// For values that are not in the input's units, such as edges from a colour image.
Picture draw_over_range(const Tensor& map, const Summary& summary) {
  const Index channels = map.shape()[1];
  const float range = summary.max > summary.min ? summary.max - summary.min : 1;
  const Preprocessor to_range({.mean = Tensor({1, 1, 1, 1}, {-summary.min / range * 255}), .scale = {range / 255}},
                              {1, channels, 1, 1});
  return to_range.restore(map.values(), size_of_map(map));
}

}  // namespace

Drawing annotate(const std::filesystem::path& file, const Preprocessor& preprocessor,
                 const std::vector<OutputInfo>& outputs, std::span<const Tensor> tensors,
                 const std::vector<Summary>& summaries, const std::vector<std::string>& labels) {
  Picture picture = read_picture(file);
  const Placement seen = preprocessor.place(picture.size);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].kind != OutputKind::kDetections) continue;
    return {encode_png(draw_boxes(Canvas(std::move(picture)), summaries[i].detections)),
            fmt::format("the boxes of '{}'", outputs[i].name)};
  }
  if (std::ranges::any_of(summaries, &Summary::classifies)) {
    return {encode_png(draw_classes(Canvas(std::move(picture)), summaries)), "the best class"};
  }
  // The last, since side outputs come before the main one.
  for (std::size_t i = outputs.size(); i-- > 0;) {
    const OutputInfo& output = outputs[i];
    if (tensors[i].shape().size() != 4 || tensors[i].size() == 0) continue;
    const bool is_interleaved = preprocessor.interleaves() && output.kind != OutputKind::kClassMap;
    const Tensor map = is_interleaved ? move_channels_first(tensors[i]) : tensors[i];
    if (size_of_map(map).area() == 1) continue;
    const Index channels = map.shape()[1];
    const bool is_image = channels == 1 || (channels == 3 && !labels_fit(output, labels));
    if (output.kind != OutputKind::kValues || !is_image) {
      // The grids of YOLO and the like hold box offsets, and are no finer than this.
      const bool is_coarse = 8 * size_of_map(map).width <= preprocessor.input_size(picture.size).width;
      if (output.kind == OutputKind::kValues && is_coarse && !labels_fit(output, labels)) continue;
      return {encode_png(draw_segments(Canvas(std::move(picture)), seen, output, map, labels)),
              fmt::format("each pixel's class in '{}'", output.name)};
    }
    if (channels != preprocessor.channels()) {
      return {encode_png(draw_over_range(map, summaries[i])),
              fmt::format("'{}' from its least value to its greatest", output.name)};
    }
    return {encode_png(preprocessor.restore(map.values(), size_of_map(map))),
            fmt::format("'{}' as an image, with the scale and the mean undone", output.name)};
  }
  fail(ErrorKind::kInput,
       "there is nothing to draw: the outputs ({}) are not boxes, classes or an image; if one does score classes, "
       "name them with --labels",
       list_names(outputs));
}

}  // namespace netc
