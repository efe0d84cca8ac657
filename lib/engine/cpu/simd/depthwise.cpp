#include "cpu/simd/depthwise.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/depthwise.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {
namespace {

// Each sum takes its taps row by row. Pixels past the row's end are computed, and not written.
template <int kTaps, int kStride, int kPixels>
HWY_NOINLINE void convolve_pixels(const DepthwiseRow& row, Index first_pixel) {
  constexpr int kInputs = (kPixels - 1) * kStride + kTaps;
  const WindowRun run = row.run;
  const Index start = row.first_column + first_pixel * kStride;
  const Index begin = std::clamp<Index>(-start, 0, kInputs);
  const Index end = std::clamp<Index>(row.input_width - start, begin, kInputs);
  const auto inside = static_cast<std::uint32_t>((std::uint64_t{1} << end) - (std::uint64_t{1} << begin));
  const Index pixels = run.pixels - first_pixel;
  const Index tap_rows = begin < end ? run.tap_rows : 0;
  for (Index channel = 0; channel < run.channels; channel += kLanes) {
    const FirstLanes lanes(std::min(kLanes, run.channels - channel));
    Vec sums[kPixels];
    NETC_UNROLL for (Vec& sum : sums) sum = load(run.bias + channel);
    for (Index y = 0; y < tap_rows; ++y) {
      Vec weights[kTaps];
      NETC_UNROLL for (int tap = 0; tap < kTaps; ++tap) weights[tap] =
          load(run.weights + y * run.weight_row_stride + tap * run.weight_column_stride + channel);
      const float* input = run.input + y * run.tap_row_stride + (start + begin) * run.input_step + channel;
      _Pragma("GCC unroll 32") for (int i = 0; i < kInputs; ++i) {
        if (HWY_UNLIKELY((inside >> i & 1U) == 0)) continue;
        const Vec value = lanes.read(input);
        advance(input, run.input_step);
        NETC_UNROLL for (int tap = 0; tap < kTaps; ++tap) {
          const int pixel = (i - tap) / kStride;
          if (i >= tap && (i - tap) % kStride == 0 && pixel < kPixels)
            sums[pixel] = hn::MulAdd(value, weights[tap], sums[pixel]);
        }
      }
    }
    Activator(run.activation, channel).each(sums);
    float* output = run.output + first_pixel * run.output_step + channel;
    NETC_UNROLL for (int p = 0; p < kPixels; ++p) {
      if (p < pixels) lanes.write(sums[p], output);
      advance(output, run.output_step);
    }
  }
}

template <int kTaps, int kStride>
void convolve_row(const DepthwiseRow& row) {
  constexpr int kFew = kLanes == 1 ? 1 : 8;  // Fewer sums would wait for each other.
  constexpr int kMany = kRegisters == 32 && kStride == 1 ? 12 : kFew;
  for (Index pixel = 0; pixel < row.run.pixels;) {
    const Index left = row.run.pixels - pixel;
    const bool takes_few = left <= kFew || (left > kMany && left <= Index{2} * kFew);
    takes_few ? convolve_pixels<kTaps, kStride, kFew>(row, pixel) : convolve_pixels<kTaps, kStride, kMany>(row, pixel);
    pixel += takes_few ? kFew : kMany;
  }
}

}  // namespace

void convolve_depthwise_row(const DepthwiseRow& row) {
  with_constant<3>(row.run.tap_columns / 2, [&](auto half) NETC_INLINED {
    row.stride == 1 ? convolve_row<2 * half + 1, 1>(row) : convolve_row<2 * half + 1, 2>(row);
  });
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

NETC_EXPORT(convolve_depthwise_row);
