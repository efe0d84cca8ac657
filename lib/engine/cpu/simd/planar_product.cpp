#include "base/memory.h"
#include "cpu/simd/product.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/planar_product.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {
namespace {

constexpr float kPadding = 0;

// Each input is loaded once, for all the windows that hold it.
template <int kPixels, int kStride>
HWY_NOINLINE void slide_tiles(const PlanarProduct& product, const Sums& sums, Index first_pixel, Index tiles) {
  constexpr int kInputs = (kPixels - 1) * kStride + kPlanarTaps;
  const PlanarProduct job = product;
  SumTile<1> tile(sums, first_pixel);
  for (Index column = first_pixel * kStride - job.pad; tiles > 0; --tiles, column += kPixels * kStride) {
    const bool has_first = column >= 0;
    const bool has_last = column + kInputs <= job.input_width;
    Vec at[kPixels][1];
    tile.start(at);
    for (const PlanarProduct::Line& line : job.lines) {
      const float* second = job.input + (job.origin + line.input + column + 1);
      pin(second);
      NETC_UNROLL for (Index i = 0; i < kStride; ++i)
          __builtin_prefetch(second + job.ahead + i * kAlignmentFloats, 0, 3);
      Vec weights[kPlanarTaps];
      NETC_UNROLL for (int k = 0; k < kPlanarTaps; ++k) weights[k] =
          load(job.weights + line.weights + k * job.tap_stride);
      _Pragma("GCC unroll 40") for (int i = 0; i < kInputs; ++i) {
        const bool inside = (i > 0 || has_first) && (i < kInputs - 1 || has_last);
        Vec x = splat(*(inside ? second + (i - 1) : &kPadding));
        keep_in_register(x);
        NETC_UNROLL for (int k = 0; k < kPlanarTaps; ++k) {
          const int pixel = (i - k) / kStride;
          if (i < k || (i - k) % kStride != 0 || pixel >= kPixels) continue;
          at[pixel][0] = hn::MulAdd(x, weights[k], at[pixel][0]);
        }
      }
    }
    tile.finish(at);
  }
}

}  // namespace

void multiply_planar(const PlanarProduct& product, const Sums& sums) {
  constexpr int kMostPixels = kRegisters == 32 ? 16 : 11;
  constexpr int kTooFewPixels = kMostPixels * 3 / 4 - 1;  // A row of kLeastPlanarPixels gives no such tile.
  in_even_tiles(product.pixels, kMostPixels, [&](Index size, Index first, Index tiles) NETC_INLINED {
    with_constant<kMostPixels - kTooFewPixels>(size - kTooFewPixels, [&](auto more) NETC_INLINED {
      constexpr int kPixels = more + kTooFewPixels;
      (product.stride == 1 ? slide_tiles<kPixels, 1> : slide_tiles<kPixels, 2>)(product, sums, first, tiles);
    });
  });
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

NETC_EXPORT(multiply_planar);
