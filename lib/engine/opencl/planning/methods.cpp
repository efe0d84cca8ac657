#include "opencl/planning/methods.h"

#include <fmt/core.h>

#include "planning/winograd.h"

namespace netc::opencl {
namespace {

constexpr Index kMostSplits = 64;

std::vector<Tile> tiles_for(const Traits& traits) {
  if (!traits.gpu_form) {  // Only AVX-512 is sure to have 32 vector registers.
    const Index lanes = traits.lanes;
    if (lanes == 16) return {{6, 4 * lanes}, {8, 3 * lanes}, {10, 2 * lanes}, {10, lanes}};
    return {{4, 3 * lanes}, {6, 2 * lanes}, {8, lanes}};
  }
  std::vector<Tile> tiles{{128, 128, 8, 2, 2},   {128, 64, 16, 2, 1},   {64, 64, 16}, {128, 32, 16},
                          {32, 32, 32, 1, 1, 4}, {64, 16, 32, 1, 1, 4}, {32, 32, 16}};
  std::erase_if(tiles, [&](const Tile& tile) {
    return tile.group_size() > traits.largest_group || tile.local_bytes() > traits.local_bytes;
  });
  return tiles;
}

// Adds the method with each number of splits that leaves every one some `least_depth` to sum.
void add_with_splits(Method method, const Convolution& conv, const Traits& traits, Index least_depth,
                     std::vector<Method>& methods) {
  const Index most = std::min(kMostSplits, conv.taps() * conv.group_inputs() / least_depth);
  methods.push_back(method);
  if (!traits.gpu_form) return;
  for (method.splits = 2; method.splits <= most; method.splits *= 2) {
    method.scratch_bytes = method.splits * conv.output.pixels() * round_up(conv.output.channels, 4) * kFloatBytes;
    methods.push_back(method);
  }
}

void add_winograd(const Convolution& conv, const Traits& traits, const Tile& tile, std::vector<Method>& methods) {
  constexpr Index kLeastInputs = 4;
  constexpr Index kMostBlockPatches = 48;
  const Index kernel = conv.y.taps;
  if (kernel != conv.x.taps || kernel < 3 || conv.y.stride != 1 || conv.x.stride != 1 ||
      conv.input.channel_stride != 1 || conv.group_inputs() < kLeastInputs) {
    return;
  }
  for (const int span : kWinogradSpans) {
    const Index planes = plane_count(span);
    const Index weight_bytes = planes * round_up(conv.group_inputs(), 32) * conv.groups *
                               round_up(conv.group_outputs(), tile.columns) * kFloatBytes;
    if (span <= kernel || weight_bytes > std::min(traits.largest_buffer_bytes, traits.memory_bytes / 16)) continue;
    const Convolution products = plane_products(conv, span, transform_lanes(traits));
    methods.push_back({.kind = Method::Kind::kWinograd,
                       .tile = tile,
                       .span = span,
                       .scratch_bytes = products.input.bytes() + products.output.bytes()});
    if (traits.gpu_form) continue;

    // Blocks are as large as half the local memory allows, and then evened out over the cores.
    Method blocks{.kind = Method::Kind::kWinogradBlocks, .tile = tile, .span = span, .block_patches = tile.rows};
    const Index tile_bytes = Blocking(conv, blocks, traits.lanes).total * kFloatBytes;
    const Index most_tiles = std::min(traits.local_bytes / 2 / tile_bytes, kMostBlockPatches / tile.rows);
    if (most_tiles == 0) continue;
    const Index tiles = ceil_div(products.output.pixels(), tile.rows);
    blocks.block_patches *= ceil_div(tiles, round_up(ceil_div(tiles, most_tiles), traits.compute_units));
    blocks.scratch_bytes = Blocking(conv, blocks, traits.lanes).total * kFloatBytes * traits.compute_units;
    methods.push_back(blocks);
  }
}

}  // namespace

std::string Method::name(const Convolution& conv) const {
  const std::string split = splits > 1 ? fmt::format(", split {}", splits) : "";
  if (kind == Kind::kVectorProduct) return "zero-skipping vector product" + split;
  const std::string shape =
      fmt::format("tile {}x{}{}", tile.rows, tile.columns, tile.slices > 1 ? fmt::format("x{}", tile.slices) : "");
  if (kind == Kind::kDirect) return fmt::format("direct {}x{}, {}{}", conv.y.taps, conv.x.taps, shape, split);
  return fmt::format("winograd F({},{}) in {}, {}", span + 1 - conv.y.taps, conv.y.taps,
                     kind == Kind::kWinograd ? "planes" : "blocks", shape);
}

std::vector<Method> methods_for(const Convolution& conv, const Resources& resources) {
  constexpr Index kMostVectorPixels = 2;
  const Traits& traits = resources.traits;
  std::vector<Method> methods;
  for (const Tile& tile : tiles_for(traits)) {
    add_with_splits({.tile = tile}, conv, traits, 2 * tile.depth, methods);
    add_winograd(conv, traits, tile, methods);
  }
  if (is_pointwise(conv) && conv.groups == 1 && conv.output.pixels() <= kMostVectorPixels) {
    const Index columns = traits.gpu_form ? 128 : (traits.lanes == 16 ? 16 : 8) * traits.lanes;
    add_with_splits({.kind = Method::Kind::kVectorProduct, .tile = {1, columns}}, conv, traits, 16, methods);
  }
  const Index limit = std::min({resources.options.workspace_limit, traits.largest_buffer_bytes, traits.memory_bytes / 8,
                                kMaxElements * kFloatBytes / 2});
  std::erase_if(methods, [&](const Method& method) { return method.scratch_bytes > limit; });
  for (Method& method : methods) method.cycles = estimate_cycles(conv, method, traits);
  std::ranges::stable_sort(methods, {}, &Method::cycles);
  return methods;
}

bool is_pointwise(const Convolution& conv) {
  const Layout& x = conv.input;
  const auto keeps = [](const WindowAxis& reach, Index inputs, Index outputs) {
    return reach.taps == 1 && reach.stride == 1 && reach.pad == 0 && inputs == outputs;
  };
  return keeps(conv.y, x.height, conv.output.height) && keeps(conv.x, x.width, conv.output.width) &&
         x.channel_stride == 1 && x.row_stride == x.width * x.pixel_stride && x.image_stride == x.height * x.row_stride;
}

Patches::Patches(const Convolution& conv, int span)
    : side(span + 1 - conv.y.taps),
      down(std::ssize(patch_starts(conv.output.height, side, conv.y.dilation))),
      across(std::ssize(patch_starts(conv.output.width, side, conv.x.dilation))),
      count(conv.output.images * down * across),
      planes(plane_count(span)) {}

Convolution plane_products(const Convolution& conv, int span, Index lanes) {
  const Patches patches(conv, span);
  const Index groups = patches.planes * conv.groups;
  const auto layout = [&](Index group_channels) {
    const Index channels = groups * round_up(group_channels, lanes);
    const Index size = patches.count * channels;
    return Layout{1, 1, patches.count, channels, size, size, channels};
  };
  return {.input = layout(conv.group_inputs()), .output = layout(conv.group_outputs()), .groups = groups};
}

Blocking::Blocking(const Convolution& conv, const Method& method, Index lanes)
    : input_pitch(round_up(conv.group_inputs(), lanes)),
      input_plane(staggered(method.block_patches * input_pitch)),
      product_plane(staggered(method.block_patches * method.tile.columns)),
      total((input_plane + product_plane) * plane_count(method.span)) {}

}  // namespace netc::opencl
