#include "cpu/simd/winograd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/winograd.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/winograd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {
namespace {

template <int kSpan>
HWY_INLINE void extend(const Shortening& shortening, Vec (&line)[kSpan]) {
  NETC_UNROLL for (int i = 3; i < kSpan - 1; ++i) {  // The last input is only in the last plane.
    if (i < shortening.planes) continue;
    const float* factors = shortening.recurrence + kSpan - i;
    line[i] = hn::Mul(splat(factors[1]), line[1]);  // One root is 0, so the first input never counts.
    NETC_UNROLL for (int k = 2; k < i; ++k) line[i] = hn::MulAdd(splat(factors[k]), line[k], line[i]);
  }
}

template <int kSpan, bool kWhole>
HWY_NOINLINE float transform_patch(const WinogradInput& input) {
  const WinogradInput job = input;
  const Patch<const float>& patch = job.patch;
  const int planes_down = kWhole ? kSpan : job.down.planes;
  const int planes_across = kWhole ? kSpan : job.across.planes;
  Vec energy[2] = {hn::Zero(kTag), hn::Zero(kTag)};
  for_each_vector(job.channels, [&](Index channel, auto lanes) NETC_INLINED {
    Vec half[kSpan][kSpan];  // Transformed along x, and transposed.
    for (int y = 0; y < planes_down; ++y) {
      Vec in[kSpan];
      Vec out[kSpan];
      const bool has_row = y >= patch.top && y < patch.bottom;
      const Index row = (y - patch.top) * patch.row_stride - patch.left * patch.pixel_stride + channel;
      NETC_UNROLL for (int x = 0; x < kSpan; ++x) {
        const bool inside = kWhole || (has_row && x >= patch.left && x < patch.right);
        in[x] = inside ? lanes.read(patch.data + (row + x * patch.pixel_stride)) : hn::Zero(kTag);
      }
      if (job.ahead != 0 && (kWhole || has_row)) {
        NETC_UNROLL for (int x = 2; x < kSpan; ++x)
            __builtin_prefetch(patch.data + (row + x * patch.pixel_stride + job.ahead), 0, 2);
      }
      NETC_UNROLL for (int x = 0; x < kSpan; ++x) energy[x % 2] = hn::MulAdd(in[x], in[x], energy[x % 2]);
      if (planes_across < kSpan) extend(job.across, in);
      transform_input_line(in, out);
      NETC_UNROLL for (int x = 0; x < kSpan; ++x) half[x][y] = out[x];
    }
    for (int x = 0; x < planes_across; ++x) {
      Vec in[kSpan];
      Vec out[kSpan];
      NETC_UNROLL for (int y = 0; y < kSpan; ++y) in[y] = y < planes_down ? half[x][y] : hn::Zero(kTag);
      if (planes_down < kSpan) extend(job.down, in);
      transform_input_line(in, out);
      float* to = job.planes + channel + x * kSpan * job.plane_stride;
      NETC_UNROLL for (int y = 0; y < kSpan; ++y, to += job.plane_stride) {
        if (y < planes_down) store(out[y], to);
      }
    }
  });
  return sum_of_lanes(hn::Add(energy[0], energy[1]));
}

template <int kSpan, int kSide, bool kWhole>
HWY_NOINLINE void transform_sums(const WinogradOutput& job) {
  Patch<float> output = job.output;
  if constexpr (kWhole) output.bottom = output.right = kSide;
  const Patch<const float> residual = job.residual;
  const Index plane_stride = job.plane_stride;
  const int planes_down = kWhole ? kSpan : job.planes_down;
  const int planes_across = kWhole ? kSpan : job.planes_across;
  for_each_vector(job.channels, [&](Index channel, auto lanes) NETC_INLINED {
    Vec half[kSide][kSpan];  // Transformed along y.
    for (int x = 0; x < planes_across; ++x) {
      Vec in[kSpan];
      Vec out[kSide];
      const float* from = job.planes + channel + x * kSpan * plane_stride;
      if (planes_down == kSpan) {
        NETC_UNROLL for (int y = 0; y < kSpan; ++y, from += plane_stride) in[y] = load(from);
      } else {
        NETC_UNROLL for (int y = 0; y < kSpan; ++y, from += plane_stride) in[y] =
            y < planes_down ? load(from) : hn::Zero(kTag);
      }
      transform_output_line(in, out);
      NETC_UNROLL for (int y = 0; y < kSide; ++y) half[y][x] = out[y];
    }
    for (int x = planes_across; x < kSpan; ++x) {
      NETC_UNROLL for (auto& row : half) row[x] = hn::Zero(kTag);
    }
    const Vec bias = load(job.bias + channel);
    const Activator activate(job.activation, channel);
    for (int y = 0; y < output.bottom; ++y) {
      Vec out[kSide];
      transform_output_line(half[y], out);
      const auto for_each_pixel = [&](const auto& body) NETC_INLINED {
        NETC_UNROLL for (int x = 0; x < kSide; ++x) {
          if (x >= output.right) break;
          body(x, out[x]);
        }
      };
      NETC_UNROLL for (Vec& sum : out) sum = hn::Add(sum, bias);
      if (residual.data != nullptr) {
        const float* row = residual.data + y * residual.row_stride + channel;
        for_each_pixel([&](int x, Vec& sum)
                           NETC_INLINED { sum = hn::Add(sum, lanes.read(row + x * residual.pixel_stride)); });
      }
      activate.each(out);
      float* row = output.data + y * output.row_stride + channel;
      for_each_pixel([&](int x, Vec sum) NETC_INLINED { lanes.write(sum, row + x * output.pixel_stride); });
    }
  });
}

template <class Body>
HWY_INLINE void with_span(int span, const Body& body) {
  with_constant<kWinogradSpans.size()>(
      span / 2 - 1, [&](auto number) NETC_INLINED { body(std::integral_constant<int, kWinogradSpans[number - 1]>()); });
}

}  // namespace

float transform_input(const WinogradInput& job) {
  const bool whole = std::min<Index>({job.patch.bottom - job.patch.top, job.patch.right - job.patch.left,
                                      job.down.planes, job.across.planes}) == job.span;
  float energy = 0;
  with_span(job.span, [&](auto span) NETC_INLINED {
    energy = (whole ? transform_patch<span, true> : transform_patch<span, false>)(job);
  });
  return energy;
}

bool has_quiet_block(const Patch<const float>& patch, Index channels, float energy) {
  const auto next_block = [](Index position, Index end) { return std::min((position | 1) + 1, end); };
  for (Index top = patch.top; top < patch.bottom; top = next_block(top, patch.bottom)) {
    for (Index left = patch.left; left < patch.right; left = next_block(left, patch.right)) {
      float sum = 0;
      for (Index y = top; y < next_block(top, patch.bottom) && sum < energy; ++y) {
        for (Index x = left; x < next_block(left, patch.right) && sum < energy; ++x) {
          const float* pixel = patch.at(y, x);
          Vec squares = hn::Zero(kTag);
          for_each_vector(channels, [&](Index channel, auto lanes) NETC_INLINED {
            const Vec value = lanes.read(pixel + channel);
            squares = hn::MulAdd(value, value, squares);
          });
          sum += sum_of_lanes(squares);
        }
      }
      if (sum < energy) return true;
    }
  }
  return false;
}

void transform_output(const WinogradOutput& job) {
  with_span(job.span, [&](auto span) NETC_INLINED {
    constexpr int kSpan = span;
    with_constant<kSpan - 3>(job.side - 1, [&](auto side) NETC_INLINED {
      constexpr int kSide = side + 1;
      const bool whole = std::min(job.output.bottom, job.output.right) == kSide &&
                         std::min(job.planes_down, job.planes_across) == kSpan;
      // Only the larger patches repay a form of their own.
      (whole ? transform_sums<kSpan, kSide, (kSide >= 4)> : transform_sums<kSpan, kSide, false>)(job);
    });
  });
}

// One axis at a time, so that each plane is written in runs.
void transform_weights(const WinogradWeights& weights) {
  constexpr Index kRun = 256;
  constexpr int kMostTaps = kWinogradSpans.back() - 1;
  const WinogradWeights job = weights;
  with_constant<kMostTaps - 2>(job.kernel - 2, [&](auto more) NETC_INLINED {
    constexpr int kTaps = more + 2;
    const auto combine = [&](int point, const float* taps, Index tap_stride, float* to, Index count) NETC_INLINED {
      Vec factors[kTaps];
      NETC_UNROLL for (int k = 0; k < kTaps; ++k) factors[k] = splat(job.matrix[point * kTaps + k]);
      for (Index i = 0; i < count; i += kLanes) {
        Vec sum = hn::Mul(factors[0], load(taps + i));
        NETC_UNROLL for (int k = 1; k < kTaps; ++k) sum = hn::MulAdd(factors[k], load(taps + k * tap_stride + i), sum);
        store(sum, to + i);
      }
    };
    HWY_ALIGN float column[kTaps * kRun];
    for (Index first = 0; first < job.count; first += kRun) {
      const Index count = std::min(kRun, job.count - first);
      for (int x = 0; x < job.span; ++x) {
        for (int y = 0; y < kTaps; ++y) {
          combine(x, job.taps + y * kTaps * job.tap_stride + first, job.tap_stride, column + y * kRun, count);
        }
        for (int y = 0; y < job.span; ++y) {
          combine(y, column, kRun, job.planes + (x * job.span + y) * job.plane_stride + first, count);
        }
      }
    }
  });
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

NETC_EXPORT(transform_input);
NETC_EXPORT(has_quiet_block);
NETC_EXPORT(transform_output);
NETC_EXPORT(transform_weights);
