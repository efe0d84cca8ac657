#include "cpu/simd/winograd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/winograd.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {
namespace {

// The coefficients, in powers of x * x, of the product of x * x - p * p over every pair but `skipped`.
template <int kSpan>
constexpr std::array<float, kSpan / 2> pair_polynomial(int skipped) {
  std::array<float, kSpan / 2> coefficients{1};
  for (int pair = 0; pair < kSpan / 2 - 1; ++pair) {
    if (pair == skipped) continue;
    const auto root = static_cast<float>(winograd_point(kSpan, pair) * winograd_point(kSpan, pair));
    for (int i = kSpan / 2 - 1; i >= 0; --i)
      coefficients[i] = (i > 0 ? coefficients[i - 1] : 0) - root * coefficients[i];
  }
  return coefficients;
}

// sum + factor * x, for a factor that the compiler knows. Some processors add beside their multipliers.
HWY_INLINE Vec add_multiple(Vec sum, float factor, Vec x) {
  if (factor == 1) return hn::Add(sum, x);
  return factor == -1 ? hn::Sub(sum, x) : hn::MulAdd(splat(factor), x, sum);
}

// Applies that polynomial, whose leading coefficient is 1, to every other value.
template <int kSpan, int kSkipped>
HWY_INLINE Vec apply_polynomial(const Vec* values) {
  constexpr auto kCoefficients = pair_polynomial<kSpan>(kSkipped);
  constexpr Index kDegree = kSpan / 2 - (kSkipped < 0 ? 1 : 2);
  Vec sum = values[2 * kDegree];
  if constexpr (kDegree == 3 && kCoefficients[1] == -kCoefficients[2]) {
    return add_multiple(add_multiple(sum, kCoefficients[0], values[0]), kCoefficients[1],
                        hn::Sub(values[2], values[4]));
  }
  NETC_UNROLL for (Index i = 0; i < kDegree; ++i) sum = add_multiple(sum, kCoefficients[i], values[2 * i]);
  return sum;
}

template <int kSpan, int kPair = 0>
HWY_INLINE void transform_input_line(const Vec (&in)[kSpan], Vec (&out)[kSpan]) {
  if constexpr (kPair < kSpan / 2 - 1) {
    constexpr auto kPoint = static_cast<float>(winograd_point(kSpan, kPair));
    const Vec even = apply_polynomial<kSpan, kPair>(in + 2);
    const Vec odd = apply_polynomial<kSpan, kPair>(in + 1);
    out[2 * kPair + 1] = add_multiple(even, kPoint, odd);
    out[2 * kPair + 2] = add_multiple(even, -kPoint, odd);
    transform_input_line<kSpan, kPair + 1>(in, out);
  } else {
    out[0] = apply_polynomial<kSpan, -1>(in);
    out[kSpan - 1] = apply_polynomial<kSpan, -1>(in + 1);
  }
}

template <int kSpan, int kSide>
HWY_INLINE void transform_output_line(const Vec (&in)[kSpan], Vec (&out)[kSide]) {
  constexpr int kPairs = kSpan / 2 - 1;
  NETC_UNROLL for (int turn = 0; turn < kPairs; ++turn) {
    const int pair = (turn + kPairs / 2) % kPairs;  // The point 1 comes first, as it needs no multiplying.
    const Vec parts[2] = {hn::Add(in[2 * pair + 1], in[2 * pair + 2]), hn::Sub(in[2 * pair + 1], in[2 * pair + 2])};
    float power = 1;
    NETC_UNROLL for (int i = 0; i < kSide; ++i) {
      const Vec part = parts[i % 2];
      if (turn > 0) {
        out[i] = add_multiple(out[i], power, part);
      } else if (i == 0 || i == kSide - 1) {
        out[i] = add_multiple(in[i == 0 ? 0 : kSpan - 1], power, part);
      } else {
        out[i] = power == 1 ? part : hn::Mul(splat(power), part);
      }
      power *= static_cast<float>(winograd_point(kSpan, pair));
    }
  }
}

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
HWY_NOINLINE void transform_patch(const WinogradInput& input) {
  const WinogradInput job = input;
  const Patch<const float>& patch = job.patch;
  const int planes_down = kWhole ? kSpan : job.down.planes;
  const int planes_across = kWhole ? kSpan : job.across.planes;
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
}

template <int kSpan, int kSide>
HWY_NOINLINE void transform_sums(const WinogradOutput& job) {
  const Patch<float> output = job.output;
  const Patch<const float> residual = job.residual;
  const Index plane_stride = job.plane_stride;
  const int planes_down = job.planes_down;
  const int planes_across = job.planes_across;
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

void winograd_input(const WinogradInput& job) {
  const bool whole = std::min<Index>({job.patch.bottom - job.patch.top, job.patch.right - job.patch.left,
                                      job.down.planes, job.across.planes}) == job.span;
  with_span(job.span,
            [&](auto span) NETC_INLINED { (whole ? transform_patch<span, true> : transform_patch<span, false>)(job); });
}

void winograd_output(const WinogradOutput& job) {
  with_span(job.span, [&](auto span) NETC_INLINED {
    constexpr int kSpan = span;
    with_constant<kSpan - 3>(job.side - 1, [&](auto side) NETC_INLINED { transform_sums<kSpan, side + 1>(job); });
  });
}

// One axis at a time, so that each plane is written in runs.
void winograd_weights(const WinogradWeights& weights) {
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

#if HWY_ONCE
namespace netc::cpu::simd {

HWY_EXPORT(winograd_input);
HWY_EXPORT(winograd_output);
HWY_EXPORT(winograd_weights);

void transform_input(const WinogradInput& job) { HWY_DYNAMIC_DISPATCH(winograd_input)(job); }

void transform_output(const WinogradOutput& job) { HWY_DYNAMIC_DISPATCH(winograd_output)(job); }

void transform_weights(const WinogradWeights& job) { HWY_DYNAMIC_DISPATCH(winograd_weights)(job); }

}  // namespace netc::cpu::simd
#endif
