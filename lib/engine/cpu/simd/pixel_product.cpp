#include "cpu/simd/product.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/pixel_product.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/sums-inl.h"

HWY_BEFORE_NAMESPACE();
namespace netc::cpu::simd::HWY_NAMESPACE {
namespace {

constexpr int kMostPixelVectors = kLanes == 1 ? 1 : 3;
constexpr int kMostPlanes = kLanes == 1 ? 1 : kRegisters == 32 ? 8 : 4;

// So many tiles of so many planes each, from channel `first` on. The row's last vector overlaps the one before it.
template <int kPlanes, int kVectors>
HWY_NOINLINE void multiply_planes(const PixelProduct& product, Index pixel, Index first, Index tiles) {
  const PixelProduct job = product;
  const Index last = std::min((kVectors - 1) * kLanes, job.pixels - kLanes - pixel);
  const auto offset = [&](int v) NETC_INLINED { return v + 1 < kVectors ? v * kLanes : last; };
  for (Index channel = first; tiles > 0; --tiles, channel += kPlanes) {
    Vec sums[kPlanes][kVectors];
    NETC_UNROLL for (int c = 0; c < kPlanes; ++c) NETC_UNROLL for (Vec& sum : sums[c]) sum =
        splat(job.bias[channel + c]);
    const float* weights = job.weights + channel;
    for (const Index tap : job.taps) {
      Vec x[kVectors];
      NETC_UNROLL for (int v = 0; v < kVectors; ++v) {
        x[v] = load(job.input + pixel + offset(v) + tap);
        keep_in_register(x[v]);
      }
      NETC_UNROLL for (int c = 0; c < kPlanes; ++c) {
        const Vec weight = splat(weights[c]);
        NETC_UNROLL for (int v = 0; v < kVectors; ++v) sums[c][v] = hn::MulAdd(x[v], weight, sums[c][v]);
      }
      weights += job.channels;
    }
    NETC_UNROLL for (int c = 0; c < kPlanes; ++c) {
      Activator::in_every_lane(product.activation, channel + c).each(sums[c]);
      float* plane = job.output + (channel + c) * job.plane_stride + pixel;
      NETC_UNROLL for (int v = 0; v < kVectors; ++v) store(sums[c][v], plane + offset(v));
    }
  }
}

}  // namespace

void multiply_pixels(const PixelProduct& product) {
  const auto multiply_tiles = [&](Index width, Index first_vector, Index count) NETC_INLINED {
    in_even_tiles(product.channels, kMostPlanes, [&](Index height, Index first, Index tiles) NETC_INLINED {
      with_constant<kMostPixelVectors>(width, [&](auto vectors) NETC_INLINED {
        with_constant<kMostPlanes>(height, [&](auto planes) NETC_INLINED {
          for (Index i = 0; i < count; ++i)
            multiply_planes<planes, vectors>(product, (first_vector + i * width) * kLanes, first, tiles);
        });
      });
    });
  };
  in_even_tiles(ceil_div(product.pixels, kLanes), kMostPixelVectors, multiply_tiles);
}

}  // namespace netc::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

NETC_EXPORT(multiply_pixels);
