#include "cpu/simd/matrix.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/vector_product.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/numbers-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {

void finish_row(const Sums& sums) {
  for_each_vector(sums.columns, [&](Index column, auto lanes) NETC_INLINED {
    Vec sum = load(sums.start + column);
    if (sums.residual != nullptr) sum = hn::Add(sum, lanes.read(sums.residual + column));
    lanes.write(Activator(sums.activation, column)(sum), sums.output + column);
  });
}

namespace {

// The memory past a matrix may be unmapped.
template <class Number>
HWY_INLINE Vec load_first_numbers(const Number* from, Index count) {
  if constexpr (std::is_same_v<Number, float>) {
    return FirstLanes(count).read(from);
  } else {
    Number lanes[kLanes] = {};
    std::copy_n(from, count, lanes);
    return load_numbers(lanes);
  }
}

// Several rows at once keep that many streams of memory in flight.
constexpr int kStreams = 8;
constexpr Index kBytesAhead = 512;

template <int kCount, class Number>
void add_weight_rows(const VectorProduct<Number>& product, const Index* depths, Index columns) {
  constexpr Index kAhead = kBytesAhead / sizeof(Number);
  const Number* weights[kCount];
  Vec x[kCount];
  NETC_UNROLL for (int i = 0; i < kCount; ++i) {
    weights[i] = product.weights + depths[i] * product.weight_stride;
    x[i] = splat(product.input[depths[i]] * (product.row_scales != nullptr ? product.row_scales[depths[i]] : 1));
  }
  float* partial = product.scratch;
  const auto add = [&](Index column, const auto& read) NETC_INLINED {
    Vec sum = load(partial + column);
    NETC_UNROLL for (int i = 0; i < kCount; ++i) sum = hn::MulAdd(x[i], read(weights[i] + column), sum);
    store(sum, partial + column);
  };
  Index column = 0;
  for (; column + kLanes <= columns; column += kLanes) {
    if (column + kAhead < columns) {
      NETC_UNROLL for (const Number* row : weights) __builtin_prefetch(row + column + kAhead);
    }
    add(column, [](const Number* from) NETC_INLINED { return load_numbers(from); });
  }
  if (column < columns)
    add(column, [&](const Number* from) NETC_INLINED { return load_first_numbers(from, columns - column); });
}

template <class Number>
void multiply_vector(const VectorProduct<Number>& product, Sums sums) {
  std::copy_n(sums.start, round_up(sums.columns, kLanes), product.scratch);
  Index depths[kStreams];
  int count = 0;
  for (Index depth = 0; depth < std::ssize(product.input); ++depth) {
    depths[count] = depth;
    count += product.input[depth] != 0 ? 1 : 0;
    if (count == kStreams) {
      add_weight_rows<kStreams>(product, depths, sums.columns);
      count = 0;
    }
  }
  for (int i = 0; i < count; ++i) add_weight_rows<1>(product, depths + i, sums.columns);
  sums.start = product.scratch;
  finish_row(sums);
}

}  // namespace

void multiply_floats(const VectorProduct<float>& product, const Sums& sums) { multiply_vector(product, sums); }
void multiply_halves(const VectorProduct<std::uint16_t>& product, const Sums& sums) { multiply_vector(product, sums); }

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

NETC_EXPORT(multiply_floats);
NETC_EXPORT(multiply_halves);
NETC_EXPORT(finish_row);
