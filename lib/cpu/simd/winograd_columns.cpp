#include "cpu/simd/winograd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/winograd_columns.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/winograd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {

void transform_each_column(const Patch<const float>& rows, Index floats, float* lines, Index line_stride) {
  Patch<const float> patch = rows;
  for (Index left = patch.right; left > 0; --left, patch.data += patch.pixel_stride, lines += kMostColumnInputs) {
    for_each_vector(floats, [&](Index x, auto lanes) NETC_INLINED {
      Vec in[kColumnSpan];
      Vec out[kColumnSpan];
      NETC_UNROLL for (int y = 0; y < kColumnSpan; ++y) {
        const bool inside = y >= patch.top && y < patch.bottom;
        in[y] = inside ? lanes.read(patch.data + (y - patch.top) * patch.row_stride + x) : hn::Zero(kTag);
      }
      transform_input_line(in, out);
      NETC_UNROLL for (int y = 0; y < kColumnSpan; ++y) lanes.write(out[y], lines + y * line_stride + x);
    });
  }
}

namespace {

template <Index kPixelStride>
HWY_NOINLINE void multiply_lines(const ColumnProduct& product) {
  constexpr int kTaps = 3;
  constexpr int kPixels = kRegisters == 32 ? kLeastColumnPixels : kLeastColumnPixels / 2;
  const FirstLanes lanes(product.channels);
  for (Index next = 0; next < product.output.right; next += kPixels) {
    const ColumnProduct* job = &product;
    const Index first = std::min(next, job->output.right - kPixels);  // The last tile overlaps the one before it.
    Vec sums[kPixels][kColumnSpan];
    NETC_UNROLL for (auto& column : sums) NETC_UNROLL for (Vec& sum : column) sum = hn::Zero(kTag);
    for (Index input = 0; input < job->inputs; ++input) {
      const float* line =
          job->lines + first * kPixelStride + input * (kPixelStride == 1 ? kColumnSpan * job->line_stride : 1);
      const float* weights = job->weights + input * kLanes;
      NETC_UNROLL for (int y = 0; y < kColumnSpan; ++y, advance(line, job->line_stride)) {
        Vec taps[kTaps];
        NETC_UNROLL for (int k = 0; k < kTaps; ++k, advance(weights, job->inputs * kLanes)) taps[k] = load(weights);
        NETC_UNROLL for (int i = 0; i < kPixels + kTaps - 1; ++i) {
          Vec x = splat(line[i * kPixelStride]);
          keep_in_register(x);
          NETC_UNROLL for (int k = 0; k < kTaps; ++k) {
            if (i >= k && i - k < kPixels) sums[i - k][y] = hn::MulAdd(x, taps[k], sums[i - k][y]);
          }
        }
      }
    }
    pin(job);  // Hoisted out of the loop, what follows would take registers from the sums.
    Vec out[kPixels][kColumnSide];
    NETC_UNROLL for (int x = 0; x < kPixels; ++x) transform_output_line(sums[x], out[x]);
    const Patch<float> output = job->output;
    const Vec bias = load(job->bias);
    const Activator activate(job->activation, 0);
    NETC_UNROLL for (int y = 0; y < kColumnSide; ++y) {
      if (y >= output.bottom) break;
      Vec row[kPixels];
      NETC_UNROLL for (int x = 0; x < kPixels; ++x) row[x] = hn::Add(out[x][y], bias);
      activate.each(row);
      float* to = output.data + y * output.row_stride + first * output.pixel_stride;
      NETC_UNROLL for (int x = 0; x < kPixels; ++x, advance(to, output.pixel_stride)) lanes.write(row[x], to);
    }
  }
}

}  // namespace

void multiply_columns(const ColumnProduct& product) {
  product.planar ? multiply_lines<1>(product) : multiply_lines<kMostColumnInputs>(product);
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace netc::cpu::simd {

HWY_EXPORT(transform_each_column);
HWY_EXPORT(multiply_columns);

void transform_columns(const Patch<const float>& patch, Index floats, float* lines, Index line_stride) {
  HWY_DYNAMIC_DISPATCH(transform_each_column)(patch, floats, lines, line_stride);
}

void multiply(const ColumnProduct& product) { HWY_DYNAMIC_DISPATCH(multiply_columns)(product); }

}  // namespace netc::cpu::simd
#endif
