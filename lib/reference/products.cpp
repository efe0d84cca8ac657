#include <algorithm>

#include "graph/shape_rules.h"
#include "reference/compute.h"
#include "reference/walk.h"

namespace netc::reference {
namespace {

// A convolution ties position n of its narrow side (its output, or a transposed one's input) to position
// n * stride - pad + tap * dilation of its wide side. A run is a row of such pairs that lie inside both planes.
struct Run {
  Index narrow = 0;
  Index wide = 0;
  Index length = 1;
};

using Sizes = std::span<const Index>;

// The runs of each tap of the kernel, in row-major order.
std::vector<std::vector<Run>> runs_by_tap(const op::Filter& op, Sizes kernel, Sizes narrow, Sizes wide) {
  std::vector<std::vector<Run>> taps = {{Run{}}};
  for (std::size_t axis = 0; axis < kernel.size(); ++axis) {
    const Index stride = op.strides[axis];
    std::vector<std::vector<Run>> longer;
    for (const std::vector<Run>& outer_runs : taps) {
      for (Index tap = 0; tap < kernel[axis]; ++tap) {
        const Index shift = tap * op.dilations[axis] - op.pads[axis];
        const Index first = std::max<Index>(ceil_div(-shift, stride), 0);
        const Index end = std::min(ceil_div(wide[axis] - shift, stride), narrow[axis]);
        const Index length = axis + 1 == kernel.size() ? end - first : 1;
        std::vector<Run>& runs = longer.emplace_back();
        for (const Run& outer : outer_runs) {
          for (Index n = first; n < end; n += length) {
            runs.push_back({outer.narrow * narrow[axis] + n, outer.wide * wide[axis] + n * stride + shift, length});
          }
        }
      }
    }
    taps = std::move(longer);
  }
  return taps;
}

void add_scaled(double* sums, Index sums_stride, const float* x, Index x_stride, double weight, Index count) {
  if (sums_stride == 1 && x_stride == 1) {  // Spelt out, so that it vectorises.
    for (Index i = 0; i < count; ++i) sums[i] += weight * x[i];
  } else {
    for (Index i = 0; i < count; ++i) sums[i * sums_stride] += weight * x[i * x_stride];
  }
}

Outputs filter(const op::Filter& op, Inputs inputs, const Shape& shape, bool transposed) {
  const Tensor& x = inputs[0];
  const Tensor& weights = inputs[kWeightsInput];
  const std::size_t spatial = op.strides.size();
  const Index channel_axis = std::ssize(shape) - std::ssize(op.strides) - 1;
  const AroundAxis in(x.shape(), channel_axis);
  const AroundAxis out(shape, channel_axis);
  const Index group_inputs = in.size / op.groups;
  const Index group_outputs = out.size / op.groups;
  const Index stride = spatial == 0 ? 1 : op.strides.back();
  const auto taps = runs_by_tap(resolve_pads(op, x.shape(), weights.shape()), Sizes(weights.shape()).last(spatial),
                                Sizes(transposed ? x.shape() : shape).last(spatial),
                                Sizes(transposed ? shape : x.shape()).last(spatial));

  Tensor y = Tensor::uninitialized(shape);
  std::vector<double> sums;
  for (Index plane = 0; plane < out.outer * out.size; ++plane) {
    const Index item = plane / out.size;
    const Index output = plane % out.size;
    sums.assign(out.inner, inputs[kBiasInput].data()[output]);
    for (Index i = 0; i < group_inputs; ++i) {
      const Index input = output / group_outputs * group_inputs + i;
      const Index kernel = transposed ? input * group_outputs + output % group_outputs : output * group_inputs + i;
      const float* source = x.data() + (item * in.size + input) * in.inner;
      const float* weight = weights.data() + kernel * std::ssize(taps);
      for (const std::vector<Run>& runs : taps) {
        for (const Run& run : runs) {
          if (transposed) {
            add_scaled(&sums[run.wide], stride, source + run.narrow, 1, *weight, run.length);
          } else {
            add_scaled(&sums[run.narrow], 1, source + run.wide, stride, *weight, run.length);
          }
        }
        ++weight;
      }
    }
    std::ranges::copy(sums, y.writable().data() + plane * out.inner);
  }
  apply_steps(op.epilogue, inputs.subspan(kFirstEpilogueInput), y);
  return {y};
}

}  // namespace

Outputs compute(const op::Conv& op, Inputs inputs, Shapes shapes) { return filter(op, inputs, shapes[0], false); }

Outputs compute(const op::ConvTranspose& op, Inputs inputs, Shapes shapes) {
  return filter(op, inputs, shapes[0], true);
}

Outputs compute(const op::MatMul& op, Inputs inputs, Shapes shapes) {
  const Tensor& weights = inputs[kWeightsInput];
  const std::span<const float> bias = inputs[kBiasInput].values();
  const Index depth = weights.shape()[0];
  const Index width = weights.shape()[1];
  Tensor y = Tensor::uninitialized(shapes[0]);
  std::vector<double> sums;
  for (Index row = 0; row < y.size() / width; ++row) {
    sums.assign(bias.begin(), bias.end());
    for (Index k = 0; k < depth; ++k) {
      add_scaled(sums.data(), 1, weights.data() + k * width, 1, inputs[0].data()[row * depth + k], width);
    }
    std::ranges::copy(sums, y.writable().data() + row * width);
  }
  apply_steps(op.epilogue, inputs.subspan(kFirstEpilogueInput), y);
  return {y};
}

Outputs compute(const op::BatchMatMul& /*op*/, Inputs inputs, Shapes shapes) {
  const Index depth = inputs[0].shape().back();
  const Index height = shapes[0][shapes[0].size() - 2];
  const Index width = shapes[0].back();
  Tensor y = Tensor::uninitialized(shapes[0]);
  std::vector<double> sums;
  for (Index row = 0; row < y.size() / width; ++row) {
    sums.assign(width, 0);
    for (Index k = 0; k < depth; ++k)
      add_scaled(sums.data(), 1, inputs[1].data() + (row / height * depth + k) * width, 1,
                 inputs[0].data()[row * depth + k], width);
    std::ranges::copy(sums, y.writable().data() + row * width);
  }
  return {y};
}

Outputs compute(const op::FilterGradient& op, Inputs inputs, Shapes shapes) {
  const std::size_t spatial = op.kernel.size();
  const Index channel_axis = std::ssize(inputs[0].shape()) - std::ssize(op.kernel) - 1;
  const AroundAxis wide(inputs[0].shape(), channel_axis);
  const AroundAxis narrow(inputs[1].shape(), channel_axis);
  const Index group_inputs = shapes[0][1];
  const Index stride = spatial == 0 ? 1 : op.strides.back();
  const auto taps = runs_by_tap({op.strides, op.pads, op.dilations}, op.kernel, Sizes(inputs[1].shape()).last(spatial),
                                Sizes(inputs[0].shape()).last(spatial));

  Tensor gradient = Tensor::uninitialized(shapes[0]);
  float* next = gradient.writable().data();
  for (Index filter = 0; filter < narrow.size * group_inputs; ++filter) {
    const Index output = filter / group_inputs;
    const Index input = output / (narrow.size / op.groups) * group_inputs + filter % group_inputs;
    for (const std::vector<Run>& runs : taps) {
      double sum = 0;
      for (Index item = 0; item < wide.outer; ++item) {
        const float* x = inputs[0].data() + (item * wide.size + input) * wide.inner;
        const float* dy = inputs[1].data() + (item * narrow.size + output) * narrow.inner;
        for (const Run& run : runs) {
          for (Index i = 0; i < run.length; ++i) sum += double{dy[run.narrow + i]} * x[run.wide + i * stride];
        }
      }
      *next++ = static_cast<float>(sum);
    }
  }
  return {gradient};
}

}  // namespace netc::reference
