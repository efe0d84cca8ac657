#pragma once

#include <optional>
#include <span>
#include <string>

#include "data/preprocessing.h"
#include "image/picture.h"
#include "image/resample.h"

namespace netc {

// The part of a picture that a net sees, in the picture's pixels. A letterbox reaches beyond it.
struct Placement {
  Size picture;
  double left = 0;
  double top = 0;
  double width = 0;
  double height = 0;
};

// Turns pictures into the values of one input, as OpenCV's blobFromImage does. Many threads may use one at once.
class Preprocessor {
 public:
  // `declared` is N x C x H x W, N x H x W x C, or N x C x T x H x W for clips. Throws if the settings do not suit it.
  // With `uncropped`, cropping stretches to that size before it takes the centre, as Caffe's data layers do.
  // Failing that, with `crops_unscaled`, it takes the centre of a large enough picture as it is.
  Preprocessor(const Preprocessing& settings, Shape declared, std::optional<Size> uncropped = {},
               bool crops_unscaled = false);

  // What a picture must have.
  Index channels() const { return item_[1]; }
  // Of one item: 1 unless the input takes clips.
  Index frames() const { return item_.size() == 5 ? item_[2] : 1; }
  bool keeps_size() const { return resize_ == ResizeMode::kNone; }
  bool interleaves() const { return interleaves_; }

  Size input_size(Size picture) const;
  // The input's, for one item.
  Shape shape_for(Size picture) const;
  Placement place(Size picture) const;

  // Writes one frame's part of an item that has shape_for(picture.size).
  void write(const Picture& picture, std::span<float> item, Index frame = 0) const;
  // The same for pixels that lie elsewhere, in either order of the colours.
  void write(const Raster<std::uint8_t>& pixels, ColorMode order, std::span<float> item, Index frame = 0) const;

  // Undoes the scale, the mean's averages and the order of the colours. `planes` is channels() x H x W.
  Picture restore(std::span<const float> planes, Size size) const;

  // Such as "stretched to 224x224, BGR, mean 104,117,123, scale 1".
  std::string describe() const;

 private:
  void write_planes(const Raster<std::uint8_t>& pixels, ColorMode order, std::span<float> item, Index frame) const;
  Zooms zoom_for(Size picture) const;
  void write_letterbox(const Raster<std::uint8_t>& pixels, std::span<const Plane> planes) const;
  bool mean_covers(Size input) const;
  Index picture_channel(Index channel) const { return color_ == ColorMode::kBgr ? 2 - channel : channel; }

  bool interleaves_;
  Shape item_;  // With its channels first.
  ColorMode color_;
  ResizeMode resize_;
  std::optional<Size> uncropped_;
  bool crops_unscaled_;
  float border_;
  Tensor mean_;
  std::vector<float> averages_;  // Of the mean. These two have a value for each channel.
  std::vector<float> scales_;
};

}  // namespace netc
