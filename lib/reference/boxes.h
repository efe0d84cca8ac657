#pragma once

#include <algorithm>
#include <vector>

#include "base/tensor.h"

namespace netc::reference {

struct Box {
  float left;
  float top;
  float right;
  float bottom;

  float width() const { return right - left; }
  float height() const { return bottom - top; }
};

inline Box centred_box(float x, float y, float width, float height) {
  return {x - width / 2, y - height / 2, x + width / 2, y + height / 2};
}

// Intersection over union.
inline float overlap(const Box& a, const Box& b) {
  const float width = std::min(a.right, b.right) - std::max(a.left, b.left);
  const float height = std::min(a.bottom, b.bottom) - std::max(a.top, b.top);
  if (!(width > 0 && height > 0)) return 0;
  return width * height / (a.width() * a.height() + b.width() * b.height() - width * height);
}

// 1 x 1 x rows x 7. Without any detection, each image gets a row of its index and -1s.
inline Tensor detection_rows(std::vector<float> rows, Index images) {
  constexpr Index kRowSize = 7;
  if (rows.empty()) {
    rows.assign(images * kRowSize, -1);
    for (Index image = 0; image < images; ++image) rows[image * kRowSize] = static_cast<float>(image);
  }
  return {{1, 1, std::ssize(rows) / kRowSize, kRowSize}, rows};
}

}  // namespace netc::reference
