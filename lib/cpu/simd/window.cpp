#include "cpu/simd/window.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/window.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {
namespace {

template <WindowMethod kMethod, int kPixels>
HWY_INLINE void reduce_pixels(const WindowRun& run, Index first_pixel) {
  const float* input = run.input + first_pixel * run.input_step;
  float* output = run.output + first_pixel * run.output_step;
  for_each_vector(run.channels, [&](Index channel, auto lanes) HWY_ATTR {
    Vec results[kPixels];
    NETC_UNROLL for (Vec& result : results) {
      if constexpr (kMethod == WindowMethod::kMax) result = splat(std::numeric_limits<float>::lowest());
      if constexpr (kMethod == WindowMethod::kAverage) result = hn::Zero(kTag);
      if constexpr (kMethod == WindowMethod::kWeighted) result = load(run.bias + channel);
    }
    for (Index y = 0; y < run.tap_rows; ++y) {
      for (Index x = 0; x < run.tap_columns; ++x) {
        const float* tap = input + y * run.tap_row_stride + x * run.tap_column_stride + channel;
        Vec weight = hn::Zero(kTag);
        if constexpr (kMethod == WindowMethod::kWeighted) {
          weight = load(run.weights + y * run.weight_row_stride + x * run.weight_column_stride + channel);
        }
        NETC_UNROLL for (int p = 0; p < kPixels; ++p) {
          const Vec value = lanes.read(tap + p * run.input_step);
          if constexpr (kMethod == WindowMethod::kMax) results[p] = hn::Max(value, results[p]);
          if constexpr (kMethod == WindowMethod::kAverage) results[p] = hn::Add(value, results[p]);
          if constexpr (kMethod == WindowMethod::kWeighted) results[p] = hn::MulAdd(value, weight, results[p]);
        }
      }
    }
    const Activator activate(run.activation, channel);
    NETC_UNROLL for (int p = 0; p < kPixels; ++p) {
      if constexpr (kMethod == WindowMethod::kAverage) results[p] = hn::Div(results[p], splat(run.divisor));
      if constexpr (kMethod == WindowMethod::kWeighted) results[p] = activate(results[p]);
      lanes.write(results[p], output + p * run.output_step + channel);
    }
  });
}

template <WindowMethod kMethod, int kPixels = 8>
HWY_NOINLINE void reduce_run(const WindowRun run, Index pixel = 0) {
  for (; pixel + kPixels <= run.pixels; pixel += kPixels) reduce_pixels<kMethod, kPixels>(run, pixel);
  if constexpr (kPixels > 1) {
    if (pixel < run.pixels) reduce_run<kMethod, kPixels / 2>(run, pixel);
  }
}

template <int kStride>
HWY_NOINLINE void slide_row(const DepthwiseRow row) {
  // A row outside the image becomes one inside with weights of zero, which keeps the loop free of branches.
  const float* inside = row.inputs[1] != nullptr   ? row.inputs[1]
                        : row.inputs[0] != nullptr ? row.inputs[0]
                                                   : row.inputs[2];
  for_each_vector(row.channels, [&](Index channel, auto lanes) HWY_ATTR {
    const float* inputs[3];
    Vec weights[3][3];
    NETC_UNROLL for (int y = 0; y < 3; ++y) {
      inputs[y] = (row.inputs[y] != nullptr ? row.inputs[y] : inside) + channel;
      NETC_UNROLL for (int x = 0; x < 3; ++x) {
        weights[y][x] =
            row.inputs[y] != nullptr ? load(row.weights + (y * 3 + x) * row.weight_stride + channel) : hn::Zero(kTag);
      }
    }
    const Vec bias = load(row.bias + channel);
    const Activator activate(row.activation, channel);
    // Adds an input column to each sum whose window holds it: as tap first_tap of the first, and so on.
    const auto add_column = [&]<class... Sum>(Index column, int first_tap, int tap_step, Sum&... sums) HWY_ATTR {
      if (static_cast<std::uint64_t>(column) >= static_cast<std::uint64_t>(row.input_width)) return;
      NETC_UNROLL for (int y = 0; y < 3; ++y) {
        const Vec value = lanes.read(inputs[y] + column * row.input_step);
        int tap = first_tap;
        ((sums = hn::MulAdd(value, weights[y][tap], sums), tap += tap_step), ...);
      }
    };
    Index column = row.first_column;
    Vec current = bias;
    Vec next = bias;
    add_column(column++, 0, 0, current);
    if constexpr (kStride == 1) add_column(column++, 0, 1, next, current);
    float* output = row.output + channel;
    for (Index x = 0; x < row.output_width; ++x, output += row.output_step) {
      Vec newest = bias;
      if constexpr (kStride == 1) {
        add_column(column++, 0, 1, newest, next, current);
      } else {
        add_column(column++, 1, 0, current);
        add_column(column++, 0, 2, newest, current);
      }
      lanes.write(activate(current), output);
      current = kStride == 1 ? next : newest;
      next = newest;
    }
  });
}

}  // namespace

void reduce_window_run(const WindowRun& run) {
  switch (run.method) {
    case WindowMethod::kMax:
      return reduce_run<WindowMethod::kMax>(run);
    case WindowMethod::kAverage:
      return reduce_run<WindowMethod::kAverage>(run);
    case WindowMethod::kWeighted:
      return reduce_run<WindowMethod::kWeighted>(run);
  }
}

void convolve_depthwise_row(const DepthwiseRow& row) { row.stride == 1 ? slide_row<1>(row) : slide_row<2>(row); }

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace netc::cpu::simd {

HWY_EXPORT(reduce_window_run);
HWY_EXPORT(convolve_depthwise_row);

void reduce_windows(const WindowRun& run) { HWY_DYNAMIC_DISPATCH(reduce_window_run)(run); }

void convolve_row(const DepthwiseRow& row) { HWY_DYNAMIC_DISPATCH(convolve_depthwise_row)(row); }

}  // namespace netc::cpu::simd
#endif
