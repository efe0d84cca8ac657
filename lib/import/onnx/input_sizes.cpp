#include "onnx_import/input_sizes.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "graph/ports.h"

namespace netc::onnx_import {
namespace {

struct UsualImage {
  Index channels;
  Index height;
  Index width;
  bool has_channels_last = false;  // It matters only if the file fixes neither place.
};

// Photos, then lines of text, then grey images, then TensorFlow's photos, and then the rarer sizes of each.
constexpr auto kUsualImages = std::to_array<UsualImage>(
    {{3, 256, 256},       {3, 224, 224},       {3, 640, 640}, {3, 48, 320},  {3, 32, 320},  {3, 64, 256},
     {3, 48, 192},        {3, 512, 512},       {3, 384, 384}, {3, 320, 320}, {3, 416, 416}, {3, 128, 128},
     {3, 112, 112},       {3, 257, 257},       {1, 256, 256}, {1, 32, 320},  {1, 64, 256},  {1, 28, 28},
     {3, 256, 256, true}, {3, 224, 224, true}, {3, 300, 300}, {3, 299, 299}, {3, 227, 227}, {3, 192, 192},
     {3, 160, 160},       {3, 96, 96},         {3, 64, 64},   {3, 32, 32},   {3, 608, 608}, {3, 1024, 1024},
     {3, 240, 320},       {3, 480, 640},       {3, 256, 192}, {3, 256, 128}, {1, 48, 48},   {1, 64, 64}});

Shape with_sizes(Shape declared, const UsualImage& image) {
  Shape usual(declared.size(), image.width);
  if (declared.size() == 4) {
    const bool has_channels_last =
        (declared[3] == 0 ? image.has_channels_last : declared[3] <= 4) && (declared[1] == 0 || declared[1] > 4);
    usual = has_channels_last ? Shape{1, image.height, image.width, image.channels}
                              : Shape{1, image.channels, image.height, image.width};
  }
  if (declared.size() > 4) std::fill(usual.begin(), usual.end(), image.height / 8);
  for (std::size_t axis = 0; axis < declared.size(); ++axis) {
    if (declared[axis] == 0) declared[axis] = axis == 0 ? 1 : usual[axis];
  }
  return declared;
}

}  // namespace

std::vector<std::vector<Shape>> shapes_to_try(const OnnxGraph& graph, const std::map<std::string, Shape>& given) {
  const std::vector<InputInfo> inputs =
      map_each(graph.inputs, [](const Declaration& input) { return InputInfo{std::string(input.name)}; });
  for (const auto& [name, shape] : given) input_index(inputs, name);
  std::vector<std::vector<Shape>> choices;
  for (const UsualImage& image : kUsualImages) {
    std::vector<Shape> shapes = map_each(graph.inputs, [&](const Declaration& input) {
      const std::string name(input.name);
      if (given.contains(name)) return given.at(name);
      if (input.type == 0) return Shape();  // It is refused for its type.
      if (!input.sizes)
        fail(ErrorKind::kModel, "the input '{}' declares no shape; give one with {}", name, Option::kInputShape);
      return with_sizes(*input.sizes, image);
    });
    if (std::ranges::count(choices, shapes) == 0) choices.push_back(std::move(shapes));
  }
  return choices;
}

}  // namespace netc::onnx_import
