#include "image/preprocessor.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "base/colors_last.h"
#include "base/error.h"

namespace netc {
namespace {

constexpr float kUsualBorder = 114;

Size size_of(const Shape& shape) { return {shape.back(), shape[shape.size() - 2]}; }

bool covers(Size outer, Size inner) { return outer.width >= inner.width && outer.height >= inner.height; }

Shape one_item_of(Shape declared) {
  if (has_colors_last(declared)) std::rotate(declared.begin() + 1, declared.end() - 1, declared.end());
  if (declared.size() < 4 || declared.size() > 5 || (declared[1] != 1 && declared[1] != 3) ||
      element_count(declared) == 0) {
    fail(ErrorKind::kInput,
         "it is {}, and an image needs N x C x H x W or N x H x W x C, with 1 or 3 channels; give a .npy file instead",
         to_string(declared));
  }
  declared[0] = 1;
  return declared;
}

std::vector<float> for_each_channel(std::vector<float> values, Index channels, Option option) {
  if (values.size() == 1) return std::vector<float>(channels, values.front());
  if (std::ssize(values) != channels) {
    fail(ErrorKind::kInput, "it has {} channel{}, but the {} has {}; give {} one for each, or one for all", channels,
         channels == 1 ? "" : "s", option == Option::kMean ? "mean" : "scale", values.size(), option);
  }
  return values;
}

std::vector<float> averages_of(const Tensor& mean) {
  const Index count = mean.size() / mean.shape()[0];
  std::vector<float> averages;
  for (const float* plane = mean.data(); plane != mean.data() + mean.size(); plane += count) {
    averages.push_back(static_cast<float>(std::accumulate(plane, plane + count, 0.0) / static_cast<double>(count)));
  }
  return averages;
}

std::string list_text(const std::vector<float>& values) {
  const bool alike = std::ranges::count(values, values.front()) == std::ssize(values);
  return fmt::format("{:.6g}", fmt::join(values.begin(), alike ? values.begin() + 1 : values.end(), ","));
}

}  // namespace

Preprocessor::Preprocessor(const Preprocessing& settings, Shape declared, std::optional<Size> uncropped,
                           bool crops_unscaled)
    : interleaves_(has_colors_last(declared)),
      item_(one_item_of(std::move(declared))),
      color_(settings.color.value_or(channels() == 1 ? ColorMode::kGray : ColorMode::kBgr)),
      // A size of one pixel is a placeholder.
      resize_(settings.resize.value_or(size_of(item_).area() == 1 ? ResizeMode::kNone : ResizeMode::kStretch)),
      uncropped_(uncropped && covers(*uncropped, size_of(item_)) ? uncropped : std::nullopt),
      crops_unscaled_(crops_unscaled),
      border_(settings.border.value_or(kUsualBorder)),
      mean_(settings.mean.value_or(Tensor::filled({1, 1, 1, 1}, 0))),
      averages_(for_each_channel(averages_of(mean_), channels(), Option::kMean)),
      scales_(
          for_each_channel(settings.scale.empty() ? std::vector{1.0F} : settings.scale, channels(), Option::kScale)) {
  if ((color_ == ColorMode::kGray) != (channels() == 1)) {
    fail(ErrorKind::kInput, "it has {}, so {} does not suit it", channels() == 1 ? "1 channel" : "3 channels",
         OptionUse{Option::kColor, std::string(spelling(color_))});
  }
  if (mean_.shape()[1] != 1 && mean_.shape()[1] != frames()) {
    fail(ErrorKind::kInput, "the mean is of {} frames, but this input takes {}", mean_.shape()[1], frames());
  }
}

Size Preprocessor::input_size(Size picture) const { return keeps_size() ? picture : size_of(item_); }

Shape Preprocessor::shape_for(Size picture) const {
  Shape shape = item_;
  shape[shape.size() - 2] = input_size(picture).height;
  shape.back() = input_size(picture).width;
  if (interleaves_) std::rotate(shape.begin() + 1, shape.begin() + 2, shape.end());
  return shape;
}

Zooms Preprocessor::zoom_for(Size picture) const {
  const Size input = input_size(picture);
  if (resize_ == ResizeMode::kLetterbox) return stretch_zooms(picture, fitted_size(picture, input), input);
  if (resize_ != ResizeMode::kCrop) return stretch_zooms(picture, input, input);
  if (uncropped_) return stretch_zooms(picture, *uncropped_, input);
  return crops_unscaled_ && covers(picture, input) ? stretch_zooms(picture, picture, input)
                                                   : cover_zooms(picture, input);
}

Placement Preprocessor::place(Size picture) const {
  const auto [across, down] = zoom_for(picture);
  const auto unzoomed = [](Index length, Zoom zoom) { return static_cast<double>(length) / zoom.factor; };
  return {picture, unzoomed(across.first, across), unzoomed(down.first, down), unzoomed(across.count, across),
          unzoomed(down.count, down)};
}

bool Preprocessor::mean_covers(Size input) const { return covers(size_of(mean_.shape()), input); }

void Preprocessor::write(const Picture& picture, std::span<float> item, Index frame) const {
  write(raster_of(picture), ColorMode::kRgb, item, frame);
}

void Preprocessor::write(const Raster<std::uint8_t>& pixels, ColorMode order, std::span<float> item,
                         Index frame) const {
  if (!interleaves_) return write_planes(pixels, order, item, frame);
  const Index area = input_size(pixels.size).area();
  std::vector<float> planes(channels() * area);
  write_planes(pixels, order, planes, frame);
  for (Index c = 0; c < channels(); ++c) {
    for (Index i = 0; i < area; ++i) item[i * channels() + c] = planes[c * area + i];
  }
}

void Preprocessor::write_planes(const Raster<std::uint8_t>& pixels, ColorMode order, std::span<float> item,
                                Index frame) const {
  const Size size = input_size(pixels.size);
  const bool has_mean_picture = mean_covers(size);
  std::vector<Plane> planes;
  for (Index c = 0; c < channels(); ++c) {
    const Index channel = pixels.channels == 3 && order != color_ ? 2 - c : c;
    planes.push_back({channel, has_mean_picture ? 0 : averages_[c], has_mean_picture ? 1 : scales_[c],
                      &item[(c * frames() + frame) * size.area()]});
  }
  resize_ == ResizeMode::kLetterbox ? write_letterbox(pixels, planes) : resample(pixels, zoom_for(pixels.size), planes);
  const Shape& means = mean_.shape();
  for (Index c = 0; has_mean_picture && c < channels(); ++c) {
    float* __restrict to = planes[c].values;
    const float scale = scales_[c];
    const Index first_row = (c % means[0] * means[1] + frame % means[1]) * means[2] + (means[2] - size.height) / 2;
    const float* mean = mean_.data() + first_row * means[3] + (means[3] - size.width) / 2;
    for (Index y = 0; y < size.height; ++y) {
      for (Index x = 0; x < size.width; ++x) {
        to[y * size.width + x] = (to[y * size.width + x] - mean[y * means[3] + x]) * scale;
      }
    }
  }
}

void Preprocessor::write_letterbox(const Raster<std::uint8_t>& pixels, std::span<const Plane> planes) const {
  const Size input = size_of(item_);
  const Size fitted = fitted_size(pixels.size, input);
  std::vector<Plane> windows(planes.begin(), planes.end());
  for (Plane& window : windows) {
    std::fill_n(window.values, input.area(), (border_ - window.mean) * window.scale);
    window.values += (input.height - fitted.height) / 2 * input.width + (input.width - fitted.width) / 2;
    window.margin = input.width - fitted.width;
  }
  resample(pixels, stretch_zooms(pixels.size, fitted, fitted), windows);
}

Picture Preprocessor::restore(std::span<const float> planes, Size size) const {
  Picture picture(size, channels());
  for (Index c = 0; c < channels(); ++c) {
    for (Index i = 0; i < size.area(); ++i) {
      picture.bytes[i * channels() + picture_channel(c)] =
          to_byte(planes[c * size.area() + i] / scales_[c] + averages_[c]);
    }
  }
  return picture;
}

std::string Preprocessor::describe() const {
  const Size size = size_of(item_);
  const char* cropping = crops_unscaled_ ? "cropped" : "scaled and cropped";
  std::string sizing =
      fmt::format("{} to {}x{}", resize_ == ResizeMode::kCrop ? cropping : "stretched", size.width, size.height);
  if (keeps_size()) sizing = "at its own size";
  if (resize_ == ResizeMode::kLetterbox)
    sizing = fmt::format("letterboxed to {}x{} on {}", size.width, size.height, border_);
  if (resize_ == ResizeMode::kCrop && uncropped_) {
    sizing = fmt::format("stretched to {}x{} and cropped to {}x{}", uncropped_->width, uncropped_->height, size.width,
                         size.height);
  }
  std::string mean = list_text(averages_);
  if (const Size own = size_of(mean_.shape()); own.area() > 1) {
    // The wording is part of the setup that files of results record.
    const std::string source = fmt::format("a {}x{} picture", own.width, own.height);
    mean = keeps_size()        ? fmt::format("from {} (its averages, {}, for larger ones)", source, mean)
           : mean_covers(size) ? fmt::format("from {}{}", own == size ? "" : "the centre of ", source)
                               : fmt::format("{} (the averages of {})", mean, source);
  }
  constexpr std::array kColors = {"BGR", "RGB", "gray"};
  return fmt::format("{}, {}, mean {}, scale {}", sizing, kColors[static_cast<int>(color_)], mean, list_text(scales_));
}

}  // namespace netc
