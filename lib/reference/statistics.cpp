#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "reference/compute.h"
#include "reference/walk.h"

namespace netc::reference {
namespace {

using Line = std::vector<double>;

// Calls map(line, results) for each line of x along the axis. It fills in the same line of each output.
template <class Map>
Outputs map_lines(const Tensor& x, Index axis, Shapes shapes, const Map& map) {
  Outputs outputs;
  for (const Shape& shape : shapes) outputs.push_back(Tensor::uninitialized(shape));
  const AroundAxis in(x.shape(), axis);
  const Index length = shapes[0][axis];
  Line line(in.size);
  std::vector<Line> results(shapes.size(), Line(length));
  for (Index outer = 0; outer < in.outer; ++outer) {
    for (Index inner = 0; inner < in.inner; ++inner) {
      for (Index i = 0; i < in.size; ++i) line[i] = x.data()[(outer * in.size + i) * in.inner + inner];
      map(line, results);
      for (std::size_t output = 0; output < outputs.size(); ++output) {
        float* y = outputs[output].writable().data() + outer * length * in.inner + inner;
        for (Index i = 0; i < length; ++i) y[i * in.inner] = static_cast<float>(results[output][i]);
      }
    }
  }
  return outputs;
}

}  // namespace

Outputs compute(const op::Lrn& op, Inputs inputs, Shapes shapes) {
  return map_lines(inputs[0], 1, shapes, [&](const Line& x, std::vector<Line>& results) {
    for (Index i = 0; i < std::ssize(x); ++i) {
      const auto begin = x.begin() + std::max<Index>(i - op.size / 2, 0);
      const auto end = x.begin() + std::min(i + op.size / 2 + 1, std::ssize(x));
      const double mean_square = std::inner_product(begin, end, begin, 0.0) / static_cast<double>(op.size);
      results[0][i] = x[i] / std::pow(op.k + op.alpha * mean_square, double{op.beta});
    }
  });
}

Outputs compute(const op::LrnGradient& op, Inputs inputs, Shapes shapes) {
  const AroundAxis in(shapes[0], 1);
  const double factor = double{op.alpha} / static_cast<double>(op.size);
  const float* dy = inputs[0].data();
  const float* x = inputs[1].data();
  Line sums(inputs[0].size());
  for (Index i = 0; i < std::ssize(sums); ++i) {
    const Index channel = i / in.inner % in.size;
    const Index first = i - std::min(op.size / 2, channel) * in.inner;
    const Index last = i + std::min(op.size / 2, in.size - 1 - channel) * in.inner;
    double base = op.k;
    for (Index j = first; j <= last; j += in.inner) base += factor * x[j] * x[j];
    const double direct = dy[i] / std::pow(base, double{op.beta});
    sums[i] += direct;
    for (Index j = first; j <= last; j += in.inner) sums[j] -= 2 * factor * op.beta * direct * x[i] / base * x[j];
  }
  return {Tensor(shapes[0], {sums.begin(), sums.end()})};
}

Outputs compute(const op::Softmax& op, Inputs inputs, Shapes shapes) {
  return map_lines(inputs[0], op.axis, shapes, [](const Line& x, std::vector<Line>& results) {
    Line& y = results[0];
    const double largest = std::ranges::max(x);
    std::ranges::transform(x, y.begin(), [&](double value) { return std::exp(value - largest); });
    const double sum = std::accumulate(y.begin(), y.end(), 0.0);
    for (double& value : y) value /= sum;
  });
}

Outputs compute(const op::Standardize& op, Inputs inputs, Shapes shapes) {
  const Shape& shape = shapes[0];
  const Index end = op.axis + op.count;
  const Shape lines{element_count(shape, 0, op.axis), element_count(shape, op.axis, end),
                    element_count(shape, end, std::ssize(shape))};
  const Outputs outputs =
      map_lines(inputs[0].reshaped(lines), 1, {&lines, 1}, [&](const Line& x, std::vector<Line>& results) {
        Line& y = results[0];
        const auto count = static_cast<double>(x.size());
        const double mean = std::accumulate(x.begin(), x.end(), 0.0) / count;
        std::ranges::transform(x, y.begin(), [&](double value) { return value - mean; });
        const double deviation = std::sqrt(std::inner_product(y.begin(), y.end(), y.begin(), 0.0) / count + op.epsilon);
        for (double& value : y) value /= deviation;
      });
  return {outputs[0].reshaped(shape)};
}

Outputs compute(const op::TopK& op, Inputs inputs, Shapes shapes) {
  const Index k = shapes[0][op.axis];
  std::vector<std::pair<double, Index>> ranked;
  return map_lines(inputs[0], op.axis, shapes, [&](const Line& x, std::vector<Line>& results) {
    ranked.clear();
    for (Index i = 0; i < std::ssize(x); ++i) {  // NaN ranks first, where it is seen.
      ranked.emplace_back(std::isnan(x[i]) ? std::numeric_limits<double>::infinity() : x[i], op.lower_first ? -i : i);
    }
    std::partial_sort(ranked.begin(), ranked.begin() + k, ranked.end(), std::greater<>());
    for (Index i = 0; i < k; ++i) {
      results[0][i] = x[std::abs(ranked[i].second)];
      results[1][i] = static_cast<double>(std::abs(ranked[i].second));
    }
  });
}

Outputs compute(const op::Reduce& op, Inputs inputs, Shapes shapes) {
  const Tensor& x = inputs[0];
  Shape kept = x.shape();
  Index terms = 1;
  for (const Index axis : op.axes) terms *= std::exchange(kept[axis], 1);
  Shape strides = dense_strides(kept);
  for (const Index axis : op.axes) strides[axis] = 0;

  Tensor y = Tensor::uninitialized(shapes[0]);
  if (op.method == op::Reduction::kMax) {  // It passes over a NaN, as pooling does.
    const std::span<float> largest = y.writable();
    std::ranges::fill(largest, -std::numeric_limits<float>::infinity());
    for_each_position(x.shape(), strides,
                      [&](Index i, Index offset) { largest[offset] = std::max(largest[offset], x.data()[i]); });
    return {y};
  }
  std::vector<double> sums(y.size());
  for_each_position(x.shape(), strides, [&](Index i, Index offset) { sums[offset] += x.data()[i]; });
  const double divisor = op.method == op::Reduction::kMean ? static_cast<double>(terms) : 1;
  std::ranges::transform(sums, y.writable().begin(), [&](double sum) { return static_cast<float>(sum / divisor); });
  return {y};
}

}  // namespace netc::reference
