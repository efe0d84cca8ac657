#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/tensor.h"
#include "netc/options.h"

namespace netc {

constexpr auto names(ColorMode) { return std::to_array<std::string_view>({"bgr", "rgb", "gray"}); }
constexpr auto names(ResizeMode) { return std::to_array<std::string_view>({"stretch", "crop", "none", "letterbox"}); }
constexpr auto names(BoxLayout) { return std::to_array<std::string_view>({"yolov5", "yolov8"}); }

// Of an enum that has names().
template <class Enum>
constexpr std::string_view spelling(Enum choice) {
  return names(choice)[static_cast<std::size_t>(choice)];
}

// How a picture becomes an input: (pixel - mean) * scale. What is unset or empty takes its default.
// Channels are in the net's order, and a single one stands for all.
struct Preprocessing {
  std::optional<ColorMode> color;
  std::optional<ResizeMode> resize;
  std::optional<Tensor> mean;  // Channels x frames x height x width.
  std::vector<float> scale;
  std::optional<float> border;  // The pixels around a letterboxed picture.

  bool empty() const { return !color && !resize && !mean && scale.empty() && !border; }
  bool operator==(const Preprocessing& other) const;
};

// What a model needs to take a picture and name its answer.
struct ImageSettings {
  Preprocessing preprocessing;
  std::vector<std::string> labels;

  bool empty() const { return preprocessing.empty() && labels.empty(); }
  bool operator==(const ImageSettings&) const = default;
};

// Whether any is set, apart from the labels.
inline bool preprocesses(const PictureOptions& options) {
  return options.color || options.resize || !options.mean.empty() || !options.mean_file.empty() ||
         !options.scale.empty();
}

// Takes C, H x W, C x H x W, 1 x C x H x W or 1 x C x T x H x W, where C is 1 or 3. Gives the axes of a mean.
Tensor as_mean(const Tensor& values);

}  // namespace netc
