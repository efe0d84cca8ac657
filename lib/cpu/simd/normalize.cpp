#include "cpu/simd/plane.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/normalize.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {
namespace {

HWY_INLINE float sum_of(const float* values, Index count) {
  Vec sum = hn::Zero(kTag);
  for (; count > 0; count -= kTermsInSubtotal * kLanes) {
    Vec subtotal = hn::Zero(kTag);
    const Index terms = std::min(count, kTermsInSubtotal * kLanes);
    for_each_vector(terms,
                    [&](Index i, auto lanes) NETC_INLINED { subtotal = hn::Add(subtotal, lanes.read(values + i)); });
    sum = hn::Add(sum, subtotal);
    values += terms;
  }
  return hn::GetLane(hn::SumOfLanes(kTag, sum));
}

HWY_INLINE float largest_of(const float* values, Index count) {
  Vec largest = splat(values[0]);
  Index i = 0;
  for (; i + kLanes <= count; i += kLanes) largest = hn::Max(largest, load(values + i));
  float result = hn::GetLane(hn::MaxOfLanes(kTag, largest));
  for (; i < count; ++i) result = std::max(result, values[i]);
  return result;
}

}  // namespace

void sum_rows(Source input, float factor, Destination output, Extent extent) {
  for (Index r = 0; r < extent.rows; ++r) *output.row(r) = factor * sum_of(input.row(r), extent.columns);
}

void softmax_rows(Source input, Destination output, Extent extent) {
  for (Index r = 0; r < extent.rows; ++r) {
    const float* from = input.row(r);
    float* to = output.row(r);
    const Vec largest = splat(largest_of(from, extent.columns));
    for_each_vector(extent.columns, [&](Index c, auto lanes) NETC_INLINED {
      lanes.write(exp_in_range(hn::Sub(lanes.read(from + c), largest)), to + c);
    });
    const Vec total = splat(sum_of(to, extent.columns));
    for_each_vector(extent.columns,
                    [&](Index c, auto lanes) NETC_INLINED { lanes.write(hn::Div(lanes.read(to + c), total), to + c); });
  }
}

void softmax_columns(Source input, Destination output, Extent extent) {
  for_each_vector(extent.columns, [&](Index c, auto lanes) NETC_INLINED {
    Vec largest = lanes.read(input.data + c);
    for (Index r = 1; r < extent.rows; ++r) largest = hn::Max(largest, lanes.read(input.row(r) + c));
    Vec total = hn::Zero(kTag);
    for (Index r = 0; r < extent.rows; ++r) {
      const Vec power = exp_in_range(hn::Sub(lanes.read(input.row(r) + c), largest));
      total = hn::Add(total, power);
      lanes.write(power, output.row(r) + c);
    }
    for (Index r = 0; r < extent.rows; ++r)
      lanes.write(hn::Div(lanes.read(output.row(r) + c), total), output.row(r) + c);
  });
}

void normalize_rows(const ResponseNorm& norm, Source input, Destination output, Extent extent, float* scratch) {
  // All the squares first: a load that straddles two recent stores would stall.
  const Destination squares{scratch, extent.columns + norm.size};
  const Index margin = norm.size / 2;
  for (Index r = 0; r < extent.rows; ++r) {
    const auto clear = [&](float* to) NETC_INLINED {
      for_each_vector(margin, [&](Index c, auto lanes) NETC_INLINED { lanes.write(hn::Zero(kTag), to + c); });
    };
    clear(squares.row(r));
    for_each_vector(extent.columns, [&](Index c, auto lanes) NETC_INLINED {
      const Vec x = lanes.read(input.row(r) + c);
      lanes.write(hn::Mul(x, x), squares.row(r) + margin + c);
    });
    clear(squares.row(r) + margin + extent.columns);
  }
  for (Index r = 0; r < extent.rows; ++r) {
    for_each_vector(extent.columns, [&, norm](Index c, auto lanes) NETC_INLINED {
      Vec sum = hn::Zero(kTag);
      for (Index i = 0; i < norm.size; ++i) sum = hn::Add(sum, lanes.read(squares.row(r) + c + i));
      const Vec base = hn::MulAdd(sum, splat(norm.factor), splat(norm.k));
      const Vec x = lanes.read(input.row(r) + c);
      if (norm.beta == 0.75F) {  // Nearly every net's.
        const Vec root = hn::Sqrt(base);
        lanes.write(hn::Div(x, hn::Mul(root, hn::Sqrt(root))), output.row(r) + c);
      } else {
        lanes.write(hn::Mul(x, exp_in_range(hn::Mul(splat(-norm.beta), hn::Log(kTag, base)))), output.row(r) + c);
      }
    });
  }
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace netc::cpu::simd {

HWY_EXPORT(sum_rows);
HWY_EXPORT(softmax_rows);
HWY_EXPORT(softmax_columns);
HWY_EXPORT(normalize_rows);

void sum_each_row(Source input, float factor, Destination output, Extent extent) {
  HWY_DYNAMIC_DISPATCH(sum_rows)(input, factor, output, extent);
}

void softmax_each_row(Source input, Destination output, Extent extent) {
  HWY_DYNAMIC_DISPATCH(softmax_rows)(input, output, extent);
}

void softmax_each_column(Source input, Destination output, Extent extent) {
  HWY_DYNAMIC_DISPATCH(softmax_columns)(input, output, extent);
}

void normalize_each_row(const ResponseNorm& norm, Source input, Destination output, Extent extent, float* scratch) {
  HWY_DYNAMIC_DISPATCH(normalize_rows)(norm, input, output, extent, scratch);
}

}  // namespace netc::cpu::simd
#endif
