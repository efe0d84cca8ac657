#include <cfloat>
#include <cmath>

#include "cpu/simd/plane.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/elementwise.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {
namespace {

// Calls formula(x, row, column, lanes) for each vector.
template <class Formula>
HWY_INLINE void map(Source input, Destination output, Extent extent, const Formula& formula) {
  for (Index r = 0; r < extent.rows; ++r) {
    const float* from = input.row(r);
    float* to = output.row(r);
    for_each_vector(extent.columns, [&](Index c, auto lanes) NETC_INLINED {
      lanes.write(formula(lanes.read(from + c), r, c, lanes), to + c);
    });
  }
}

HWY_INLINE Vec mix(Vec x, Vec y, float share) { return hn::MulAdd(splat(share), y, hn::Mul(splat(1 - share), x)); }

// For the rare functions, which take the standard library's.
HWY_NOINLINE void map_singly(double (*function)(double, double), Source input, Source operand, Destination output,
                             Extent extent) {
  for (Index r = 0; r < extent.rows; ++r) {
    for (Index c = 0; c < extent.columns; ++c)
      output.row(r)[c] = static_cast<float>(function(input.row(r)[c], operand.row(r)[c * operand.column_stride]));
  }
}

// A ratio of polynomials, fitted to the least largest relative error: 4e-7 with rounding. It keeps a NaN.
HWY_INLINE Vec fitted_tanh(Vec unbounded) {
  const Vec x = at_least(at_most(unbounded, splat(9)), splat(-9));
  const Vec square = hn::Mul(x, x);
  const auto quartic = [&](float a, float b, float c, float d) NETC_INLINED {
    const Vec high = hn::MulAdd(hn::MulAdd(splat(a), square, splat(b)), square, splat(c));
    return hn::MulAdd(hn::MulAdd(high, square, splat(d)), square, splat(1));
  };
  const Vec ratio = hn::Div(hn::Mul(x, quartic(1.47113903e-8F, 2.15552791e-5F, 3.55208339e-3F, 0.134283528F)),
                            quartic(8.32127455e-7F, 3.3786628e-4F, 0.026091123F, 0.467616796F));
  return hn::IfThenElse(hn::IsNaN(unbounded), unbounded, at_least(at_most(ratio, splat(1)), splat(-1)));
}

// Highway's formula holds for x from `least` to `most`. The rare lanes outside take the standard library's.
template <class Formula, class Scalar>
HWY_INLINE Vec within_domain(Vec x, float least, float most, const Formula& formula, const Scalar& scalar) {
  const auto inside = hn::And(hn::Ge(x, splat(least)), hn::Le(x, splat(most)));
  const Vec result = formula(hn::IfThenElse(inside, x, splat(1)));
  if (hn::AllTrue(kTag, inside)) return result;
  float lanes[kLanes];
  store(x, lanes);
  std::ranges::transform(lanes, lanes, scalar);
  return hn::IfThenElse(inside, result, load(lanes));
}

}  // namespace

void apply_step(const Step& step, Source input, Source operand, Destination output, Extent extent) {
  const auto adjoins = [&](const auto& plane) { return plane.row_stride == extent.columns * plane.column_stride; };
  if (adjoins(input) && adjoins(output) && (!step.has_operand() || adjoins(operand)))
    extent = {1, extent.rows * extent.columns};
  const auto unary = [&](const auto& formula) NETC_INLINED {
    map(input, output, extent, [&](Vec x, Index, Index, auto) NETC_INLINED { return formula(x); });
  };
  const auto binary = [&](const auto& formula) NETC_INLINED {
    map(input, output, extent, [operand, &formula](Vec x, Index r, Index c, auto lanes) NETC_INLINED {
      return formula(x, operand.column_stride == 0 ? splat(*operand.row(r)) : lanes.read(operand.row(r) + c));
    });
  };
  const Vec alpha = splat(step.alpha);
  const Vec beta = splat(step.beta);
  const Vec zero = hn::Zero(kTag);
  const Vec one = splat(1);
  switch (step.function) {
    case Function::kSigmoid:
    case Function::kSwish:
    case Function::kHardSwish:
    case Function::kErf:
    case Function::kGelu:
    case Function::kMish:
      return simd::apply_gate(step, {Function::kLinear, 1}, input, output, extent);
    case Function::kLinear:
      return unary([&](Vec x) NETC_INLINED { return hn::MulAdd(alpha, x, beta); });
    case Function::kRelu:
      if (step.alpha == 0) return unary([&](Vec x) NETC_INLINED { return at_least(x, zero); });
      return unary([&](Vec x) NETC_INLINED { return leak(x, alpha); });
    case Function::kClip:
      return unary([&](Vec x) NETC_INLINED { return at_least(at_most(x, beta), alpha); });
    case Function::kAbs:
      return unary([](Vec x) NETC_INLINED { return hn::Abs(x); });
    case Function::kTanh:
      return unary([](Vec x) NETC_INLINED { return fitted_tanh(x); });
    case Function::kElu:
      return unary([&](Vec x) NETC_INLINED {
        return hn::IfThenElse(hn::Lt(x, zero), hn::Mul(alpha, hn::Expm1(kTag, at_least(splat(-100), x))), x);
      });
    case Function::kSoftplus:
      return unary([&](Vec x) NETC_INLINED {
        return hn::Add(at_least(x, zero), hn::Log1p(kTag, exp_in_range(hn::Neg(hn::Abs(x)))));
      });
    case Function::kExp:
      return unary([](Vec x) NETC_INLINED {
        return within_domain(
            x, -87, 88, [](Vec v) NETC_INLINED { return hn::Exp(kTag, v); }, [](float v) { return std::exp(v); });
      });
    case Function::kLog:
      return unary([](Vec x) NETC_INLINED {
        return within_domain(
            x, FLT_MIN, FLT_MAX, [](Vec v) NETC_INLINED { return hn::Log(kTag, v); },
            [](float v) { return std::log(v); });
      });
    case Function::kPow:
      if (step.alpha == 2) return unary([](Vec x) NETC_INLINED { return hn::Mul(x, x); });
      if (step.alpha == 3) return unary([](Vec x) NETC_INLINED { return hn::Mul(hn::Mul(x, x), x); });
      if (step.alpha == -1) return unary([&](Vec x) NETC_INLINED { return hn::Div(one, x); });
      if (step.alpha == 0.5F) return unary([](Vec x) NETC_INLINED { return hn::Sqrt(x); });
      if (step.alpha == -0.5F) return unary([&](Vec x) NETC_INLINED { return hn::Div(one, hn::Sqrt(x)); });
      if (step.alpha == -0.75F) {  // Nearly every LRN's.
        return unary([&](Vec x) NETC_INLINED {
          const Vec root = hn::Sqrt(x);
          return hn::Div(one, hn::Mul(root, hn::Sqrt(root)));
        });
      }
      // The error grows with the result's logarithm, so that is kept small.
      return unary([&, most = std::exp(20 / std::max(std::abs(step.alpha), 1.0F))](Vec x) NETC_INLINED {
        return within_domain(
            x, 1 / most, most, [&](Vec v) NETC_INLINED { return hn::Exp(kTag, hn::Mul(alpha, hn::Log(kTag, v))); },
            [&](float v) { return std::pow(v, step.alpha); });
      });
    case Function::kSin:
      return map_singly([](double x, double) { return std::sin(x); }, input, input, output, extent);
    case Function::kCos:
      return map_singly([](double x, double) { return std::cos(x); }, input, input, output, extent);
    case Function::kFloor:
      return unary([](Vec x) NETC_INLINED { return hn::Floor(x); });
    case Function::kRound:
      return unary([](Vec x) NETC_INLINED { return hn::Round(x); });
    case Function::kThreshold:
      return unary([&](Vec x) NETC_INLINED { return hn::IfThenElseZero(hn::Gt(x, alpha), one); });
    case Function::kAdd:
      return binary([&](Vec x, Vec y) NETC_INLINED { return hn::MulAdd(alpha, y, x); });
    case Function::kMul:
      return binary([](Vec x, Vec y) NETC_INLINED { return hn::Mul(x, y); });
    case Function::kDiv:
      return binary([](Vec x, Vec y) NETC_INLINED { return hn::Div(x, y); });
    case Function::kMax:
      return binary([](Vec x, Vec y) NETC_INLINED { return at_least(x, y); });
    case Function::kPrelu:
      return binary([&](Vec x, Vec y) NETC_INLINED { return hn::MulAdd(y, at_most(x, zero), at_least(x, zero)); });
    case Function::kEqual:
      return binary([&](Vec x, Vec y) NETC_INLINED { return hn::IfThenElseZero(hn::Eq(x, y), one); });
    case Function::kGate:
      return binary([&](Vec x, Vec y) NETC_INLINED {
        // Adding zero turns -0 into the 0 that the zero-skipping products look for.
        return hn::IfThenElse(hn::Gt(y, zero), x, hn::MulAdd(alpha, x, zero));
      });
    case Function::kMin:
      return binary([](Vec x, Vec y) NETC_INLINED { return at_most(x, y); });
    case Function::kGreater:
      return binary([&](Vec x, Vec y) NETC_INLINED { return hn::IfThenElseZero(hn::Gt(x, y), one); });
    case Function::kMask:
      return binary([&](Vec x, Vec y) NETC_INLINED { return hn::IfThenZeroElse(hn::Eq(y, zero), x); });
    case Function::kRemainder:
      return map_singly([](double x, double y) { return std::fmod(x, y); }, input, operand, output, extent);
    case Function::kPower:
      return map_singly([](double x, double y) { return std::pow(x, y); }, input, operand, output, extent);
  }
}

void scale_and_shift(Source input, const float* scale, const float* shift, float lower, Destination output,
                     Extent extent) {
  // The processor's own prefetcher does poorly on a slice of each pixel, such as the first parts of a Concat.
  constexpr Index kFloatsAhead = 2048;
  const Index ahead = ceil_div(kFloatsAhead, extent.columns) * input.row_stride;
  map(input, output, extent, [=, bound = splat(lower)](Vec x, Index r, Index c, auto lanes) NETC_INLINED {
    __builtin_prefetch(input.row(r) + c + ahead);
    return at_least(hn::MulAdd(x, lanes.read(scale + c), lanes.read(shift + c)), bound);
  });
}

void blend(Source first, Source second, float share, Destination output, Extent extent) {
  const auto adjoins = [&](const auto& plane) { return plane.row_stride == extent.columns; };
  if (adjoins(first) && adjoins(second) && adjoins(output)) extent = {1, extent.rows * extent.columns};
  map(first, output, extent,
      [&](Vec x, Index r, Index c, auto lanes) NETC_INLINED { return mix(x, lanes.read(second.row(r) + c), share); });
}

void resample(Source input, std::span<const Sample> samples, Destination output, Index columns) {
  for (Index r = 0; r < std::ssize(samples); ++r) {
    const float* low = input.row(samples[r].low);
    const float* high = input.row(samples[r].high);
    const float share = samples[r].share;
    for_each_vector(columns, [=, to = output.row(r)](Index c, auto lanes) NETC_INLINED {
      const Vec x = lanes.read(low + c);
      lanes.write(share == 0 ? x : mix(x, lanes.read(high + c), share), to + c);
    });
  }
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

NETC_EXPORT(apply_step);
NETC_EXPORT(scale_and_shift);
NETC_EXPORT(blend);
NETC_EXPORT(resample);
