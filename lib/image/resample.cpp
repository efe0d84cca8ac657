#include "image/resample.h"

#include <algorithm>
#include <cmath>

namespace netc {
namespace {

Zoom centre_of(double factor, Index zoomed, Index count) { return {factor, (zoomed - count) / 2, count}; }

}  // namespace

Zooms stretch_zooms(Size picture, Size whole, Size taken) {
  const auto ratio = [](Index to, Index from) { return static_cast<double>(to) / static_cast<double>(from); };
  return {centre_of(ratio(whole.width, picture.width), whole.width, taken.width),
          centre_of(ratio(whole.height, picture.height), whole.height, taken.height)};
}

Size fitted_size(Size picture, Size frame) {
  const double factor = std::min(static_cast<double>(frame.width) / static_cast<double>(picture.width),
                                 static_cast<double>(frame.height) / static_cast<double>(picture.height));
  const auto zoomed = [&](Index length) {
    return std::max<Index>(std::llrint(static_cast<double>(length) * factor), 1);
  };
  return {zoomed(picture.width), zoomed(picture.height)};
}

Zooms cover_zooms(Size picture, Size taken) {
  const double factor = std::max(static_cast<float>(taken.width) / static_cast<float>(picture.width),
                                 static_cast<float>(taken.height) / static_cast<float>(picture.height));
  const auto zoomed = [&](Index length) { return std::llrint(static_cast<double>(length) * factor); };
  const Size whole{zoomed(picture.width), zoomed(picture.height)};
  const double applied = whole == picture ? 1 : factor;
  return {centre_of(applied, whole.width, taken.width), centre_of(applied, whole.height, taken.height)};
}

}  // namespace netc
