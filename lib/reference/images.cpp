#include <algorithm>
#include <limits>

#include "graph/shape_rules.h"
#include "reference/compute.h"

namespace netc::reference {
namespace {

// Calls visit(i, plane, row, column) for the i-th position of an N x C x H x W shape, where `plane` is that of x.
template <class Visit>
void for_each_pixel(const Shape& shape, const Tensor& x, const Visit& visit) {
  Index i = 0;
  for (Index plane = 0; plane < shape[0] * shape[1]; ++plane) {
    for (Index row = 0; row < shape[2]; ++row) {
      for (Index column = 0; column < shape[3]; ++column) {
        visit(i++, x.data() + plane * x.shape()[2] * x.shape()[3], row, column);
      }
    }
  }
}

// One axis of a pooling window.
struct Window {
  Window(const op::Pool& op, int axis, Index position, Index size) {
    const Index start = position * op.strides[axis] - op.pads[axis];
    padded_size = std::min(op.kernel[axis], size + op.pads[axis] - start);
    begin = std::max<Index>(start, 0);
    end = std::min(start + op.kernel[axis], size);
  }

  Index begin;  // Within the input.
  Index end;
  Index padded_size;  // With the declared padding, but not the overhang that comes from rounding up.
};

// The two neighbours on one axis that a bilinear sample blends, with aligned corners.
struct Neighbours {
  Neighbours(Index position, Index from, Index to) {
    const Index intervals = std::max<Index>(to - 1, 1);
    low = position * (from - 1) / intervals;
    high = std::min(low + 1, from - 1);
    share = static_cast<double>(position * (from - 1) % intervals) / static_cast<double>(intervals);
  }

  double blend(double at_low, double at_high) const {
    return share == 0 ? at_low : (1 - share) * at_low + share * at_high;
  }

  Index low;
  Index high;
  double share;
};

}  // namespace

Outputs compute(const op::Pool& pool, Inputs inputs, Shapes shapes) {
  const Shape& x = inputs[0].shape();
  const op::Pool op = resolve_window(pool, x);
  Outputs outputs;
  for (const Shape& shape : shapes) outputs.push_back(Tensor::uninitialized(shape));
  const std::span<float> y = outputs.front().writable();
  const std::span<float> mask = outputs.back().writable();
  for_each_pixel(shapes[0], inputs[0], [&](Index i, const float* plane, Index row, Index column) {
    const Window rows(op, 0, row, x[2]);
    const Window columns(op, 1, column, x[3]);
    double sum = 0;
    float largest = std::numeric_limits<float>::lowest();
    Index largest_at = -1;
    for (Index r = rows.begin; r < rows.end; ++r) {
      for (Index at = r * x[3] + columns.begin; at < r * x[3] + columns.end; ++at) {
        sum += plane[at];
        if (plane[at] > largest) {
          largest = plane[at];
          largest_at = at;
        }
      }
    }
    const double area = static_cast<double>(rows.padded_size) * static_cast<double>(columns.padded_size);
    y[i] = op.method == op::Pooling::kMax ? largest : static_cast<float>(sum / area);
    if (op.mask) mask[i] = static_cast<float>(largest_at);
  });
  return outputs;
}

Outputs compute(const op::PoolGradient& op, Inputs inputs, Shapes shapes) {
  const op::Pool pool{.kernel = op.kernel, .strides = op.strides, .pads = op.pads};
  const Shape& y = inputs[0].shape();
  const float* mask = inputs.size() == 2 ? inputs[1].data() : nullptr;
  std::vector<double> sums(element_count(shapes[0]));
  for_each_pixel(y, inputs[0], [&](Index i, const float* /*plane*/, Index row, Index column) {
    const Window rows(pool, 0, row, op.size[0]);
    const Window columns(pool, 1, column, op.size[1]);
    const double area = static_cast<double>(rows.padded_size) * static_cast<double>(columns.padded_size);
    double* plane = sums.data() + i / (y[2] * y[3]) * op.size[0] * op.size[1];
    for (Index r = rows.begin; r < rows.end; ++r) {
      for (Index at = r * op.size[1] + columns.begin; at < r * op.size[1] + columns.end; ++at) {
        if (mask == nullptr) plane[at] += inputs[0].data()[i] / area;
        if (mask != nullptr && mask[i] == static_cast<float>(at)) plane[at] += inputs[0].data()[i];
      }
    }
  });
  return {Tensor(shapes[0], {sums.begin(), sums.end()})};
}

Outputs compute(const op::Resize& op, Inputs inputs, Shapes shapes) {
  const Shape& from = inputs[0].shape();
  const Shape& to = shapes[0];
  Tensor output = Tensor::uninitialized(to);
  const std::span<float> y = output.writable();
  for_each_pixel(to, inputs[0], [&](Index i, const float* plane, Index row, Index column) {
    if (op.sampling == op::Sampling::kNearest) {
      y[i] = plane[row * from[2] / to[2] * from[3] + column * from[3] / to[3]];
      return;
    }
    const Neighbours rows(row, from[2], to[2]);
    const Neighbours columns(column, from[3], to[3]);
    const auto along = [&](Index r) {
      return columns.blend(plane[r * from[3] + columns.low], plane[r * from[3] + columns.high]);
    };
    y[i] = static_cast<float>(rows.blend(along(rows.low), along(rows.high)));
  });
  return {output};
}

}  // namespace netc::reference
