#include "cpu/simd/winograd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/winograd_columns.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/winograd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {
namespace {

template <class Lanes>
HWY_INLINE void read_column(const Patch<const float>& patch, Index offset, Lanes lanes, Vec (&column)[kColumnSpan]) {
  NETC_UNROLL for (int y = 0; y < kColumnSpan; ++y) {
    const bool inside = y >= patch.top && y < patch.bottom;
    column[y] = inside ? lanes.read(patch.data + (y - patch.top) * patch.row_stride + offset) : hn::Zero(kTag);
  }
}

template <class Lanes>
HWY_INLINE Vec excess_of_column(const Patch<const float>& patch, Index offset, Lanes lanes) {
  Vec column[kColumnSpan];
  read_column(patch, offset, lanes, column);
  Vec energy = hn::Zero(kTag);
  Vec quietest = hn::Inf(kTag);
  NETC_UNROLL for (int y = 0; y < kColumnSpan; y += 2) {
    const Vec pair = hn::MulAdd(column[y], column[y], hn::Mul(column[y + 1], column[y + 1]));
    energy = hn::Add(energy, pair);
    if (y + 1 >= patch.top && y < patch.bottom) quietest = at_most(quietest, pair);
  }
  return hn::NegMulAdd(splat(kOutlierRatio), quietest, energy);
}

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

float transform_columns(const Patch<const float>& rows, Index floats, float* lines, Index line_stride) {
  const hn::RebindToUnsigned<Tag> bits;  // They order energies as numbers do, and put NaN above all.
  auto largest = hn::Zero(bits);
  Patch<const float> patch = rows;
  for (Index left = patch.right; left > 0; --left, patch.data += patch.pixel_stride, lines += kMostColumnInputs) {
    for_each_vector(floats, [&](Index x, auto lanes) NETC_INLINED {
      Vec in[kColumnSpan];
      Vec out[kColumnSpan];
      read_column(patch, x, lanes, in);
      Vec energy = hn::Mul(in[0], in[0]);
      NETC_UNROLL for (int y = 1; y < kColumnSpan; ++y) energy = hn::MulAdd(in[y], in[y], energy);
      largest = hn::Max(largest, hn::BitCast(bits, energy));
      transform_input_line(in, out);
      NETC_UNROLL for (int y = 0; y < kColumnSpan; ++y) lanes.write(out[y], lines + y * line_stride + x);
    });
  }
  return hn::GetLane(hn::BitCast(kTag, hn::MaxOfLanes(bits, largest)));
}

void column_excesses(const Patch<const float>& rows, Index channels, Index channel_stride, float* excesses) {
  const Patch<const float> patch = rows;
  if (patch.pixel_stride == 1) {
    return for_each_vector(patch.right, [&](Index x, auto lanes) NETC_INLINED {
      Vec sum = hn::Zero(kTag);
      for (Index c = 0; c < channels; ++c) sum = hn::Add(sum, excess_of_column(patch, c * channel_stride + x, lanes));
      lanes.write(sum, excesses + x);
    });
  }
  for (Index x = 0; x < patch.right; ++x) {
    Vec sum = hn::Zero(kTag);
    for_each_vector(channels, [&](Index c, auto lanes) NETC_INLINED {
      sum = hn::Add(sum, excess_of_column(patch, x * patch.pixel_stride + c, lanes));
    });
    excesses[x] = sum_of_lanes(sum);
  }
}

void multiply_columns(const ColumnProduct& product) {
  product.planar ? multiply_lines<1>(product) : multiply_lines<kMostColumnInputs>(product);
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

NETC_EXPORT(transform_columns);
NETC_EXPORT(column_excesses);
NETC_EXPORT(multiply_columns);
