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

template <int kSpan, bool kWhole>
HWY_NOINLINE void transform_patch(const Patch<const float> patch, Index channels, float* planes, Index plane_stride) {
  for_each_vector(channels, [&](Index channel, auto lanes) NETC_INLINED {
    Vec half[kSpan][kSpan];  // Transformed along x, and transposed.
    for (int y = 0; y < kSpan; ++y) {
      Vec in[kSpan];
      Vec out[kSpan];
      const bool has_row = y >= patch.top && y < patch.bottom;
      const Index row = (y - patch.top) * patch.row_stride - patch.left * patch.pixel_stride + channel;
      NETC_UNROLL for (int x = 0; x < kSpan; ++x) {
        const bool inside = kWhole || (has_row && x >= patch.left && x < patch.right);
        in[x] = inside ? lanes.read(patch.data + (row + x * patch.pixel_stride)) : hn::Zero(kTag);
      }
      transform_input_line(in, out);
      NETC_UNROLL for (int x = 0; x < kSpan; ++x) half[x][y] = out[x];
    }
    float* to = planes + channel;
    for (const auto& column : half) {
      Vec out[kSpan];
      transform_input_line(column, out);
      NETC_UNROLL for (int y = 0; y < kSpan; ++y, to += plane_stride) store(out[y], to);
    }
  });
}

template <int kSpan, int kSide>
HWY_NOINLINE void transform_sums(const WinogradOutput& job) {
  const Patch<float> output = job.output;
  const Patch<const float> residual = job.residual;
  const Index plane_stride = job.plane_stride;
  for_each_vector(job.channels, [&](Index channel, auto lanes) NETC_INLINED {
    Vec half[kSide][kSpan];  // Transformed along y.
    const float* from = job.planes + channel;
    for (int x = 0; x < kSpan; ++x) {
      Vec in[kSpan];
      Vec out[kSide];
      NETC_UNROLL for (int y = 0; y < kSpan; ++y, from += plane_stride) in[y] = load(from);
      transform_output_line(in, out);
      NETC_UNROLL for (int y = 0; y < kSide; ++y) half[y][x] = out[y];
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

void winograd_input(int span, const Patch<const float>& patch, Index channels, float* planes, Index plane_stride) {
  const bool whole = patch.bottom - patch.top == span && patch.right - patch.left == span;
  with_span(span, [&](auto size) NETC_INLINED {
    (whole ? transform_patch<size, true> : transform_patch<size, false>)(patch, channels, planes, plane_stride);
  });
}

void winograd_output(const WinogradOutput& job) {
  with_span(job.span, [&](auto span) NETC_INLINED {
    constexpr int kSpan = span;
    with_constant<kSpan - 3>(job.side - 1, [&](auto side) NETC_INLINED { transform_sums<kSpan, side + 1>(job); });
  });
}

void winograd_weights(const WinogradWeights& job) {
  with_span(job.span, [&](auto span) NETC_INLINED {
    constexpr int kSpan = span;
    const auto transform_line = [&](const auto& tap, Vec(&out)[kSpan]) NETC_INLINED {
      NETC_UNROLL for (Vec& sum : out) sum = hn::Zero(kTag);
      for (int k = 0; k < job.kernel; ++k) {
        const Vec value = tap(k);
        NETC_UNROLL for (int i = 0; i < kSpan; ++i) out[i] =
            hn::MulAdd(splat(job.matrix[i * job.kernel + k]), value, out[i]);
      }
    };
    for (Index first = 0; first < job.count; first += kLanes) {
      Vec half[kSpan][kSpan];
      for (int y = 0; y < job.kernel; ++y) {
        transform_line([&](int x)
                           NETC_INLINED { return load(job.taps + (y * job.kernel + x) * job.tap_stride + first); },
                       half[y]);
      }
      for (int x = 0; x < kSpan; ++x) {
        Vec out[kSpan];
        transform_line([&](int y) NETC_INLINED { return half[y][x]; }, out);
        NETC_UNROLL for (int y = 0; y < kSpan; ++y)
            store(out[y], job.planes + (x * kSpan + y) * job.plane_stride + first);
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

void transform_input(int span, const Patch<const float>& patch, Index channels, float* planes, Index plane_stride) {
  HWY_DYNAMIC_DISPATCH(winograd_input)(span, patch, channels, planes, plane_stride);
}

void transform_output(const WinogradOutput& job) { HWY_DYNAMIC_DISPATCH(winograd_output)(job); }

void transform_weights(const WinogradWeights& job) { HWY_DYNAMIC_DISPATCH(winograd_weights)(job); }

}  // namespace netc::cpu::simd
#endif
