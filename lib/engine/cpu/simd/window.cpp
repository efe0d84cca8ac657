#include "cpu/simd/window.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/window.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {
namespace {

// read(pixel, address) gives a vector of inputs.
template <WindowMethod kMethod, int kPixels, class Read>
HWY_INLINE void reduce_taps(const WindowRun& run, const float* input, Index channel, Vec (&results)[kPixels],
                            const Read& read) {
  NETC_UNROLL for (Vec& result : results) {
    if constexpr (kMethod == WindowMethod::kMax) result = splat(std::numeric_limits<float>::lowest());
    if constexpr (kMethod == WindowMethod::kAverage) result = hn::Zero(kTag);
    if constexpr (kMethod == WindowMethod::kWeighted) result = load(run.bias + channel);
  }
  Vec totals[kPixels];
  NETC_UNROLL for (Vec& total : totals) total = hn::Zero(kTag);
  Index taps = 0;
  for (Index y = 0; y < run.tap_rows; ++y) {
    for (Index x = 0; x < run.tap_columns; ++x) {
      const float* tap = input + y * run.tap_row_stride + x * run.tap_column_stride + channel;
      Vec weight = hn::Zero(kTag);
      if constexpr (kMethod == WindowMethod::kWeighted) {
        weight = load(run.weights + y * run.weight_row_stride + x * run.weight_column_stride + channel);
      }
      NETC_UNROLL for (int p = 0; p < kPixels; ++p) {
        const Vec value = read(p, tap + p * run.input_step);
        if constexpr (kMethod == WindowMethod::kMax) results[p] = at_least(results[p], value);
        if constexpr (kMethod == WindowMethod::kAverage) results[p] = hn::Add(value, results[p]);
        if constexpr (kMethod == WindowMethod::kWeighted) results[p] = hn::MulAdd(value, weight, results[p]);
      }
      if (kMethod != WindowMethod::kAverage || ++taps % kTermsInSubtotal != 0) continue;
      NETC_UNROLL for (int p = 0; p < kPixels; ++p) {
        totals[p] = hn::Add(totals[p], results[p]);
        results[p] = hn::Zero(kTag);
      }
    }
  }
  NETC_UNROLL for (int p = 0; p < kPixels && kMethod == WindowMethod::kAverage; ++p) {
    results[p] = hn::Div(hn::Add(totals[p], results[p]), splat(run.divisor));
  }
}

template <WindowMethod kMethod, int kPixels>
HWY_INLINE void reduce_pixels(const WindowRun& run, Index first_pixel) {
  constexpr WindowMethod kFirstPass = kMethod == WindowMethod::kMean ? WindowMethod::kAverage : kMethod;
  const float* input = run.input + first_pixel * run.input_step;
  float* output = run.output + first_pixel * run.output_step;
  for_each_vector(run.channels, [&](Index channel, auto lanes) NETC_INLINED {
    Vec results[kPixels];
    reduce_taps<kFirstPass>(run, input, channel, results,
                            [&](int, const float* from) NETC_INLINED { return lanes.read(from); });
    if constexpr (kMethod == WindowMethod::kMean) {
      Vec left[kPixels];
      reduce_taps<kFirstPass>(run, input, channel, left, [&](int p, const float* from) NETC_INLINED {
        return hn::Sub(lanes.read(from), results[p]);
      });
      NETC_UNROLL for (int p = 0; p < kPixels; ++p) results[p] = refined_mean(results[p], left[p]);
    }
    const Activator activate(run.activation, channel);
    NETC_UNROLL for (int p = 0; p < kPixels; ++p) {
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

constexpr float kZeros[kLanes] = {};

// kRows output rows of one vector of channels. Each sum takes its taps column by column.
template <int kStride, int kRows, class Lanes, class Activate>
HWY_INLINE void slide(const SlidingRows& job, Index y, Index channel, const Vec (&weights)[3][3], Vec bias, Lanes lanes,
                      const Activate& activate) {
  constexpr int kInputs = (kRows - 1) * kStride + 3;
  const float* inputs[kInputs];
  Index steps[kInputs];
  NETC_UNROLL for (int i = 0; i < kInputs; ++i) {
    const Index row = job.first_row + y * kStride + i;
    const bool inside = row >= 0 && row < job.input_height;
    inputs[i] = inside ? job.input + row * job.input_row_stride + channel : kZeros;
    steps[i] = inside ? job.input_step : 0;
  }

  // sums[k] is of the window that next takes tap column k.
  Vec sums[3][kRows];
  NETC_UNROLL for (auto& window : sums) NETC_UNROLL for (Vec& sum : window) sum = bias;
  Index column = job.first_column;
  const auto add_column = [&](int first_tap, int last_tap, int tap_step) NETC_INLINED {
    if (static_cast<std::uint64_t>(column++) >= static_cast<std::uint64_t>(job.input_width)) return;
    NETC_UNROLL for (int i = 0; i < kInputs; ++i) {
      const Vec value = lanes.read(inputs[i]);
      advance(inputs[i], steps[i]);
      NETC_UNROLL for (int r = 0; r < kRows; ++r) {
        const int tap_row = i - r * kStride;
        NETC_UNROLL for (int k = 0; k < 3; ++k) {
          if (tap_row < 0 || tap_row > 2 || k < first_tap || k > last_tap || (k - first_tap) % tap_step != 0) continue;
          sums[k][r] = hn::MulAdd(value, weights[tap_row][k], sums[k][r]);
        }
      }
    }
  };
  const auto shift = [&]() NETC_INLINED {
    NETC_UNROLL for (int r = 0; r < kRows; ++r) {
      sums[2][r] = sums[1][r];
      sums[1][r] = sums[0][r];
      sums[0][r] = bias;
    }
  };
  add_column(0, 0, 1);
  shift();
  if constexpr (kStride == 1) {
    add_column(0, 1, 1);
    shift();
  }
  float* output = job.output + y * job.output_row_stride + channel;
  for (Index left = job.output_width; left > 0; --left, output += job.output_step) {
    if constexpr (kStride == 2) {
      add_column(1, 1, 1);
      shift();
    }
    add_column(0, 2, kStride);
    NETC_UNROLL for (int r = 0; r < kRows; ++r) lanes.write(activate(sums[2][r]), output + r * job.output_row_stride);
    shift();
  }
}

template <int kStride, bool kOnlyLower>
HWY_NOINLINE void slide_rows(const SlidingRows job) {
  constexpr int kRows = kRegisters < 32 ? 1 : kStride == 1 ? 4 : 2;
  for_each_vector(job.channels, [&](Index channel, auto lanes) NETC_INLINED {
    Vec weights[3][3];
    NETC_UNROLL for (int tap = 0; tap < 9; ++tap) weights[tap / 3][tap % 3] =
        load(job.weights + tap * job.weight_stride + channel);
    const Vec bias = load(job.bias + channel);
    const Activator any(job.activation, channel);
    const auto activate = [&, lower = splat(job.activation.lower)](Vec x)
                              NETC_INLINED { return kOnlyLower ? at_least(x, lower) : any(x); };
    Index y = 0;
    for (; y + kRows <= job.output_height; y += kRows)
      slide<kStride, kRows>(job, y, channel, weights, bias, lanes, activate);
    if constexpr (kRows > 1) {
      if (y == job.output_height) return;
      with_constant<kRows - 1>(job.output_height - y, [&](auto rows) NETC_INLINED {
        slide<kStride, rows>(job, y, channel, weights, bias, lanes, activate);
      });
    }
  });
}

// The largest of each column is found once, for all the windows that hold it.
template <int kStride, int kRows>
HWY_NOINLINE void pool_rows(const SlidingRows job, Index y = 0) {
  constexpr int kInputs = (kRows - 1) * kStride + 3;
  const Vec lowest = splat(std::numeric_limits<float>::lowest());
  for (; y + kRows <= job.output_height; y += kRows) {
    // A row that lies outside is replaced by its neighbour, which changes no maximum.
    const float* rows[kInputs];
    NETC_UNROLL for (int i = 0; i < kInputs; ++i) {
      rows[i] = job.input +
                std::clamp<Index>(job.first_row + y * kStride + i, 0, job.input_height - 1) * job.input_row_stride;
    }
    for_each_vector(job.channels, [&](Index channel, auto lanes) NETC_INLINED {
      Index column = job.first_column;
      const auto next_column = [&](Vec(&largest)[kRows]) NETC_INLINED {
        const Index at = column * job.input_step + channel;
        NETC_UNROLL for (Vec& value : largest) value = lowest;
        if (static_cast<std::uint64_t>(column++) >= static_cast<std::uint64_t>(job.input_width)) return;
        NETC_UNROLL for (int i = 0; i < kInputs; ++i) {
          const Vec x = lanes.read(rows[i] + at);
          NETC_UNROLL for (int r = 0; r < kRows; ++r) {
            if (i >= r * kStride && i < r * kStride + 3) largest[r] = at_least(largest[r], x);
          }
        }
      };
      Vec left[kRows];
      Vec middle[kRows];
      Vec right[kRows];
      next_column(left);
      if constexpr (kStride == 1) next_column(middle);
      float* output = job.output + y * job.output_row_stride + channel;
      for (Index x = 0; x < job.output_width; ++x, output += job.output_step) {
        if constexpr (kStride == 2) next_column(middle);
        next_column(right);
        NETC_UNROLL for (int r = 0; r < kRows; ++r) {
          lanes.write(hn::Max(hn::Max(left[r], middle[r]), right[r]), output + r * job.output_row_stride);
          left[r] = kStride == 1 ? middle[r] : right[r];
          middle[r] = right[r];
        }
      }
    });
  }
  if constexpr (kRows > 1) {
    if (y < job.output_height) pool_rows<kStride, kRows / 2>(job, y);
  }
}

}  // namespace

void max_pool_rows(const SlidingRows& rows) { rows.stride == 1 ? pool_rows<1, 4>(rows) : pool_rows<2, 4>(rows); }

void reduce_windows(const WindowRun& run) {
  switch (run.method) {
    case WindowMethod::kMax:
      return reduce_run<WindowMethod::kMax>(run);
    case WindowMethod::kAverage:
      return reduce_run<WindowMethod::kAverage>(run);
    case WindowMethod::kMean:
      return reduce_run<WindowMethod::kMean, 2>(run);
    case WindowMethod::kWeighted:
      return reduce_run<WindowMethod::kWeighted>(run);
  }
}

void convolve_rows(const SlidingRows& rows) {
  with_constant<2>(rows.stride, [&](auto stride) NETC_INLINED {
    rows.activation.slopes == nullptr&& rows.activation.upper == Activation::kUnbounded
        ? slide_rows<stride, true>(rows)
        : slide_rows<stride, false>(rows);
  });
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

NETC_EXPORT(max_pool_rows);
NETC_EXPORT(reduce_windows);
NETC_EXPORT(convolve_rows);
