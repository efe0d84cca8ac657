#include <algorithm>
#include <limits>

#include "graph/ports.h"
#include "graph/shape_rules.h"
#include "reference/compute.h"
#include "reference/samples.h"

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
    begin = std::max<Index>(start, 0);
    end = std::min(start + op.kernel[axis], size);
    padded_size = op.counts_pads ? std::min(op.kernel[axis], size + op.pads_at_end()[axis] - start) : end - begin;
  }

  Index begin;  // Within the input.
  Index end;
  Index padded_size;  // With the declared padding if that counts, but not the overhang that comes from rounding up.
};

double blend(const Sample& sample, double at_low, double at_high) {
  return sample.share == 0 ? at_low : (1.0 - sample.share) * at_low + sample.share * at_high;
}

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

Outputs compute(const op::Resize& resize, Inputs inputs, Shapes shapes) {
  const op::Resize op = resolve_factors(resize, shapes_of(inputs));
  const Shape& from = inputs[0].shape();
  const std::vector<Sample> rows = resize_samples(op, 0, from[2], shapes[0][2]);
  const std::vector<Sample> columns = resize_samples(op, 1, from[3], shapes[0][3]);
  Tensor output = Tensor::uninitialized(shapes[0]);
  const std::span<float> y = output.writable();
  for_each_pixel(shapes[0], inputs[0], [&](Index i, const float* plane, Index row, Index column) {
    const Sample& across = columns[column];
    const auto along = [&](Index r) {
      return blend(across, plane[r * from[3] + across.low], plane[r * from[3] + across.high]);
    };
    y[i] = static_cast<float>(blend(rows[row], along(rows[row].low), along(rows[row].high)));
  });
  return {output};
}

}  // namespace netc::reference
