#include "cpu/simd/plane.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/normalize.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/bunch-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {
namespace {

// Of the values less `centre`.
HWY_INLINE float sum_of(const float* values, Index count, float centre = 0) {
  Vec sum = hn::Zero(kTag);
  for (; count > 0; count -= kTermsInSubtotal * kLanes) {
    Vec subtotal = hn::Zero(kTag);
    const Index terms = std::min(count, kTermsInSubtotal * kLanes);
    for_each_vector(terms, [&](Index i, auto lanes) NETC_INLINED {
      subtotal = hn::Add(subtotal, lanes.keep(hn::Sub(lanes.read(values + i), splat(centre))));
    });
    sum = hn::Add(sum, subtotal);
    values += terms;
  }
  return sum_of_lanes(sum);
}

HWY_INLINE float largest_of(const float* values, Index count) {
  if (count < kLanes) return *std::max_element(values, values + count);
  Vec largest = load(values + count - kLanes);  // It may overlap the one before it.
  for (Index i = 0; i + kLanes < count; i += kLanes) largest = hn::Max(largest, load(values + i));
  return hn::GetLane(hn::MaxOfLanes(kTag, largest));
}

template <int kCount>
HWY_INLINE Bunch<kCount> exp_of_negative(const Bunch<kCount>& x) {
  return x.times(kLog2E).above(-127).power_of_two();
}

// Rows with zeros at both ends, for sums over a window of columns. All are filled before any is read, since a load that
// straddles two recent stores would stall.
class Windows {
 public:
  Windows(Index size, Extent extent, float* scratch)
      : size_(size), extent_(extent), rows_{scratch, extent.columns + size} {}

  // Calls formula(row, column, lanes) for each vector.
  template <class Formula>
  HWY_INLINE void fill(const Formula& formula) const {
    const Index margin = size_ / 2;
    const auto clear = [&](float* to) NETC_INLINED {
      for_each_vector(margin, [&](Index c, auto lanes) NETC_INLINED { lanes.write(hn::Zero(kTag), to + c); });
    };
    for (Index r = 0; r < extent_.rows; ++r) {
      clear(rows_.row(r));
      for_each_vector(extent_.columns, [&](Index c, auto lanes) NETC_INLINED {
        lanes.write(formula(r, c, lanes), rows_.row(r) + margin + c);
      });
      clear(rows_.row(r) + margin + extent_.columns);
    }
  }

  template <class Lanes>
  HWY_INLINE Vec sum(Index r, Index c, Lanes lanes) const {
    const float* row = rows_.row(r) + c;
    const auto pair = [&](Index i) NETC_INLINED { return hn::Add(lanes.read(row + i), lanes.read(row + i + 1)); };
    if (size_ == 5) return hn::Add(hn::Add(pair(0), pair(2)), lanes.read(row + 4));  // Nearly every net's.
    Vec total = hn::Zero(kTag);
    for (Index i = 0; i < size_; ++i) total = hn::Add(total, lanes.read(row + i));
    return total;
  }

 private:
  Index size_;
  Extent extent_;
  Destination rows_;
};

HWY_INLINE Windows squares_of(const ResponseNorm& norm, Source input, Extent extent, float* scratch) {
  const Windows squares(norm.size, extent, scratch);
  squares.fill([&](Index r, Index c, auto lanes) NETC_INLINED {
    const Vec x = lanes.read(input.row(r) + c);
    return hn::Mul(x, x);
  });
  return squares;
}

// x / base^beta
HWY_INLINE Vec over_power(Vec x, Vec base, float beta) {
  if (beta != 0.75F) {
    const Vec logarithm = hn::IfThenElse(hn::IsFinite(base), hn::Log(kTag, base), base);
    return hn::Mul(x, exp_in_range(hn::Mul(splat(-beta), logarithm)));
  }
  // Nearly every net's.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
  if (HWY_LIKELY(hn::AllTrue(kTag, hn::And(hn::Gt(base, splat(1e-30F)), hn::Lt(base, splat(1e30F)))))) {
    // base^-1/4 to 11 bits or more, and then a series for (1 - error)^-3/4.
    const Vec guess = hn::ApproximateReciprocalSqrt(hn::Mul(base, hn::ApproximateReciprocalSqrt(base)));
    const Vec square = hn::Mul(guess, guess);
    const Vec error = hn::NegMulAdd(hn::Mul(base, square), square, splat(1));
    const Vec rough = hn::Mul(x, hn::Mul(square, guess));
    return hn::Mul(rough, hn::MulAdd(error, hn::MulAdd(error, splat(21.0F / 32), splat(0.75F)), splat(1)));
  }
#endif
  const Vec root = hn::Sqrt(base);
  return hn::Div(x, hn::Mul(root, hn::Sqrt(root)));
}

}  // namespace

void sum_each_row(Source input, bool takes_mean, Destination output, Extent extent) {
  const auto count = static_cast<float>(extent.columns);
  for (Index r = 0; r < extent.rows; ++r) {
    const float sum = sum_of(input.row(r), extent.columns);
    *output.row(r) = !takes_mean
                         ? sum
                         : hn::GetLane(refined_mean(splat(sum / count),
                                                    splat(sum_of(input.row(r), extent.columns, sum / count) / count)));
  }
}

// Each pass takes all the rows, so that short ones do not wait for each other.
void softmax_each_row(Source input, Destination output, Extent extent) {
  for (Index r = 0; r < extent.rows; ++r) {
    const float* from = input.row(r);
    const Vec largest = splat(largest_of(from, extent.columns));
    for_each_vector(extent.columns, [&, to = output.row(r)](Index c, auto lanes)
                                        NETC_INLINED { lanes.write(hn::Sub(lanes.read(from + c), largest), to + c); });
  }
  map_bunches(output, output, output.row_stride == extent.columns ? Extent{1, extent.rows * extent.columns} : extent,
              [](const Bunch<kBunch>& x) NETC_INLINED { return exp_of_negative(x); });
  for (Index r = 0; r < extent.rows; ++r) {
    float* to = output.row(r);
    const Vec share = splat(1 / sum_of(to, extent.columns));
    for_each_vector(extent.columns,
                    [&](Index c, auto lanes) NETC_INLINED { lanes.write(hn::Mul(lanes.read(to + c), share), to + c); });
  }
}

void softmax_each_column(Source input, Destination output, Extent extent) {
  for_each_vector(extent.columns, [&](Index c, auto lanes) NETC_INLINED {
    Vec largest = lanes.read(input.data + c);
    for (Index r = 1; r < extent.rows; ++r) largest = hn::Max(largest, lanes.read(input.row(r) + c));
    Vec total = hn::Zero(kTag);
    for (Index r = 0; r < extent.rows; ++r) {
      const Vec power = exp_of_negative(Bunch<1>{hn::Sub(lanes.read(input.row(r) + c), largest)}).at[0];
      total = hn::Add(total, power);
      lanes.write(power, output.row(r) + c);
    }
    for (Index r = 0; r < extent.rows; ++r)
      lanes.write(hn::Div(lanes.read(output.row(r) + c), total), output.row(r) + c);
  });
}

void normalize_each_row(const ResponseNorm& norm, Source input, Destination output, Extent extent, float* scratch) {
  const Windows squares = squares_of(norm, input, extent, scratch);
  const ResponseNorm own = norm;
  for (Index r = 0; r < extent.rows; ++r) {
    for_each_vector(extent.columns, [&](Index c, auto lanes) NETC_INLINED {
      const Vec base = hn::MulAdd(squares.sum(r, c, lanes), splat(own.factor), splat(own.k));
      lanes.write(over_power(lanes.read(input.row(r) + c), base, own.beta), output.row(r) + c);
    });
  }
}

void normalize_gradient(const ResponseNorm& norm, Source gradient, Source input, Destination output, Extent extent,
                        float* scratch) {
  const Windows squares = squares_of(norm, input, extent, scratch);
  const Windows ratios(norm.size, extent, scratch + extent.rows * (extent.columns + norm.size));
  ratios.fill([&, norm](Index r, Index c, auto lanes) NETC_INLINED {
    const Vec base = hn::MulAdd(squares.sum(r, c, lanes), splat(norm.factor), splat(norm.k));
    const Vec direct = over_power(lanes.read(gradient.row(r) + c), base, norm.beta);
    lanes.write(direct, output.row(r) + c);
    return hn::Div(hn::Mul(direct, lanes.read(input.row(r) + c)), base);
  });
  const Vec factor = splat(-2 * norm.factor * norm.beta);
  for (Index r = 0; r < extent.rows; ++r) {
    for_each_vector(extent.columns, [&](Index c, auto lanes) NETC_INLINED {
      const Vec x = hn::Mul(factor, lanes.read(input.row(r) + c));
      lanes.write(hn::MulAdd(x, ratios.sum(r, c, lanes), lanes.read(output.row(r) + c)), output.row(r) + c);
    });
  }
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

NETC_EXPORT(sum_each_row);
NETC_EXPORT(softmax_each_row);
NETC_EXPORT(softmax_each_column);
NETC_EXPORT(normalize_each_row);
NETC_EXPORT(normalize_gradient);
