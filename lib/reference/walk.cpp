#include "reference/walk.h"

namespace netc::reference {

std::vector<StridedAxis> merge_axes(const Shape& shape, const Shape& strides) {
  if (element_count(shape) == 0) return {{.size = 0}, {.size = 0}};
  std::vector<StridedAxis> axes;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] == 1) continue;
    if (!axes.empty() && axes.back().stride == strides[i] * shape[i]) {
      axes.back() = {axes.back().size * shape[i], strides[i]};
    } else {
      axes.push_back({shape[i], strides[i]});
    }
  }
  while (axes.size() < 2) axes.insert(axes.begin(), StridedAxis{});
  return axes;
}

}  // namespace netc::reference
