#include "opencl/planning/methods.h"
#include "planning/overlap.h"

namespace netc::opencl {
namespace {

double real(Index count) { return static_cast<double>(count); }

Index depth_of(const Convolution& conv) { return conv.taps() * conv.group_inputs(); }

Index panels_of(const Convolution& conv, const Tile& tile) {
  return conv.groups * ceil_div(conv.group_outputs(), tile.columns);
}

double weight_bytes(const Convolution& conv, const Tile& tile) {
  return real(panels_of(conv, tile) * tile.columns * depth_of(conv) * kFloatBytes);
}

// A core does two vector multiply-adds in a cycle. The figures are from PoCL on a Zen 5.
namespace cpu {

constexpr double kLaunchCycles = 50'000;  // Most of it is waking the other threads.
constexpr double kMemoryBytesPerCycle = 8;
constexpr double kSharedCacheBytesPerCycle = 16;

// On one core.
double arithmetic(const Convolution& conv, const Tile& tile, Index lanes) {
  const double sums = real(tile.rows * tile.columns / lanes);
  const double step = std::max(sums / 2 + 0.5, real(tile.rows + tile.columns / lanes + 2) / 2);
  const double windows = is_pointwise(conv) ? 0 : real(tile.rows * 4 + conv.taps() * 8);
  return real(ceil_div(conv.output.pixels(), tile.rows) * panels_of(conv, tile)) *
         (real(depth_of(conv)) * step + 2 * sums + windows + 30);
}

double estimate(const Convolution& conv, const Method& method, const Traits& traits) {
  const double cores = real(traits.compute_units);
  const auto product = [&](const Convolution& of) {
    return overlapped(arithmetic(of, method.tile, traits.lanes), weight_bytes(of, method.tile) / kMemoryBytesPerCycle);
  };
  if (method.kind == Method::Kind::kDirect) return kLaunchCycles + product(conv) / cores;
  if (method.kind == Method::Kind::kVectorProduct) {
    const double kept = conv.expects_zeros ? 0.6 : 1;
    return kLaunchCycles +
           kept * real(conv.output.pixels()) * weight_bytes(conv, method.tile) / kMemoryBytesPerCycle / cores;
  }
  Convolution products = plane_products(conv, method.span, traits.lanes);
  const double bytes = real(products.input.bytes() + products.output.bytes());
  const double transforms = (2 + 0.25 * method.span) * bytes / real(traits.lanes * kFloatBytes);
  if (method.kind == Method::Kind::kWinograd) {
    const double rate = bytes > real(traits.cache_bytes) / 2 ? kMemoryBytesPerCycle : kSharedCacheBytesPerCycle;
    return 3 * kLaunchCycles + (product(products) + transforms + 1.5 * bytes / rate) / cores;
  }
  products.input.channels = products.groups * conv.group_inputs();  // Blocks do not pad the depth.
  const Index blocks = ceil_div(products.output.pixels(), method.block_patches);
  const double rounds = real(ceil_div(blocks * conv.groups, traits.compute_units)) / real(conv.groups);
  const double weights = weight_bytes(products, method.tile);
  const double again = weights < real(traits.local_bytes) / 2 ? 0 : weights / kSharedCacheBytesPerCycle;
  const double work = arithmetic(products, method.tile, traits.lanes) / real(blocks);
  return kLaunchCycles + overlapped(work, weights / kMemoryBytesPerCycle) + (rounds - 1) * overlapped(work, again) +
         rounds * transforms / real(blocks);
}

}  // namespace cpu

// The figures are those that NVIDIA publishes for a compute unit. They have not been fitted to measurements.
namespace gpu {

constexpr double kLaunchCycles = 4000;
constexpr double kLatencyCycles = 600;  // Of global memory.
constexpr double kMultiplyAddsPerCycle = 128;
constexpr double kMemoryBytesPerCycle = 10;
constexpr Index kRegisters = 64 << 10;

double streaming(double bytes, const Traits& traits) {
  return kLaunchCycles + bytes / kMemoryBytesPerCycle / real(traits.compute_units);
}

// Each work-group takes its steps one after another. A step lasts as long as a load does, or as long as the arithmetic
// of all the groups that share the compute unit.
double product(const Convolution& conv, const Tile& tile, Index splits, const Traits& traits) {
  const Index blocks = tile.row_quads * tile.column_quads;
  const Index groups = ceil_div(conv.output.pixels(), tile.rows) * panels_of(conv, tile) * splits;
  const Index turns = ceil_div(groups, traits.compute_units);
  const Index resident =
      std::min(kRegisters / ((48 + 20 * blocks) * tile.group_size()), 2 * traits.local_bytes / tile.local_bytes());
  const double busy = blocks == 4 ? 0.8 : blocks == 2 ? 0.65 : 0.5;  // Small blocks wait for local memory.
  const double step = real(tile.rows * tile.columns * tile.depth) / kMultiplyAddsPerCycle / busy +
                      real((tile.rows + tile.columns) * tile.depth) / 16;
  const double steps = real(ceil_div(depth_of(conv), tile.depth * splits) + 2);
  const double work = steps * std::max(real(turns) * step, real(ceil_div(turns, resident)) * kLatencyCycles);
  const double bytes = weight_bytes(conv, tile) + real(conv.input.bytes() + splits * conv.output.bytes());
  return kLaunchCycles + overlapped(work, streaming(bytes, traits) - kLaunchCycles);
}

double estimate(const Convolution& conv, const Method& method, const Traits& traits) {
  const double adding =
      method.splits > 1 ? streaming(real(method.scratch_bytes), traits) + real(method.splits) / 4 * kLatencyCycles / 2
                        : 0;
  if (method.kind == Method::Kind::kDirect) return product(conv, method.tile, method.splits, traits) + adding;
  if (method.kind == Method::Kind::kVectorProduct) {
    const double waiting = real(ceil_div(depth_of(conv), 8 * method.splits)) * 1.5 * kLatencyCycles;
    const double kept = conv.expects_zeros ? 0.6 : 1;
    return std::max(streaming(kept * weight_bytes(conv, method.tile), traits), kLaunchCycles + waiting) + adding;
  }
  const Convolution products = plane_products(conv, method.span, 1);
  return streaming(real(conv.input.bytes() + products.input.bytes()), traits) +
         product(products, method.tile, 1, traits) +
         streaming(real(products.output.bytes() + conv.output.bytes()), traits);
}

}  // namespace gpu
}  // namespace

double estimate_cycles(const Convolution& conv, const Method& method, const Traits& traits) {
  return traits.gpu_form ? gpu::estimate(conv, method, traits) : cpu::estimate(conv, method, traits);
}

}  // namespace netc::opencl
