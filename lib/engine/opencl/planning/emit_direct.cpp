#include "opencl/planning/convolution.h"

// The methods that multiply each input by each of its weights.
namespace netc::opencl {
namespace {

// The Runs of cl/product.cl, as far as `depth`. Those past the weights lie outside any image.
Tensor run_table(const Convolution& conv, Index run_length, Index depth) {
  constexpr int kFarAway = -(1 << 30);
  Words table;
  for (Index k = 0; k < depth; k += run_length) {
    const Index tap = k / conv.group_inputs();
    const Index down = tap / conv.x.taps * conv.y.dilation;
    const Index across = tap % conv.x.taps * conv.x.dilation;
    const Index offset = conv.input.offset(0, down, across) + k % conv.group_inputs() * conv.input.channel_stride;
    table.add(tap < conv.taps() ? Words(down, across, offset, 0) : Words(kFarAway, 0, 0, 0));
  }
  return table.as_tensor();
}

// Calls emit_sums(job, the depth of one split, splits). With several splits, that job's output is scratch memory, which
// a second launch adds up and finishes.
template <class EmitSums>
void emit_in_splits(Planner& planner, const Job& job, const Method& method, Index depth, const EmitSums& emit_sums) {
  const Index split_depth = round_up(ceil_div(depth, method.splits), method.tile.depth);
  const Index splits = ceil_div(depth, split_depth);
  if (splits == 1) return emit_sums(job, split_depth, splits);
  const Layout& y = job.y.layout;
  const View scratch = planner.new_channels_last({splits * y.images, y.channels, y.height, y.width});
  Job parts{job.conv, job.x, as_images(scratch), {}, job.multiply_adds, Storage::kFloat};
  parts.conv.post_ops = {};
  emit_sums(parts, split_depth, splits);

  Launch launch = planner.start("add_splits");
  const Index stride = parts.y.layout.pixel_stride;
  launch.reads("x", {scratch.buffer, 0, {splits, 1, y.pixels(), y.channels, y.pixels() * stride, 0, stride}});
  add_sink(planner, launch, job);
  planner.emit(launch, {ceil_div(y.channels, launch.lanes), y.pixels(), 1}, "add splits");
}

void emit_vector_product(Planner& planner, const Job& whole, const Method& method, const PackedWeights& weights) {
  emit_in_splits(planner, whole, method, weights.packing.depth, [&](const Job& job, Index split_depth, Index splits) {
    const bool gpu_form = planner.traits().gpu_form;
    Launch launch = planner.start("vector_product");
    const Index strip = gpu_form ? launch.lanes : method.tile.columns;
    launch.define("VECTORS", strip / launch.lanes).define("PANEL_WIDTH", method.tile.columns);
    add_product(launch, job, weights, split_depth);
    launch.is_aligned = true;  // The input is read singly.
    add_sink(planner, launch, job);
    planner.emit(std::move(launch), {ceil_div(job.y.layout.channels, strip), job.conv.output.pixels(), splits},
                 method.name(job.conv), job.multiply_adds, Extent{1, 1, 1});
  });
}

void emit_tiles(Planner& planner, const Job& job, const Tile& tile, const PackedWeights& weights, Index split_depth,
                const std::string& name) {
  const Convolution& conv = job.conv;
  Launch launch = planner.start("convolve_tiles");
  launch.group_size = tile.group_size();
  add_product(launch, job, weights, split_depth);
  const bool in_fours = launch.is_aligned && conv.group_inputs() % 4 == 0;
  launch.define("POINTWISE", in_fours && is_pointwise(conv)).define("SHORT_RUNS", !in_fours);
  launch.define("TILE_ROWS", tile.rows).define("TILE_COLUMNS", tile.columns).define("TILE_DEPTH", tile.depth);
  launch.define("ROW_QUADS", tile.row_quads).define("COLUMN_QUADS", tile.column_quads).define("SLICES", tile.slices);
  launch.with(planner.upload(run_table(conv, in_fours ? 4 : 1, weights.packing.depth + tile.depth)));
  launch.is_aligned = conv.group_outputs() % 4 == 0;
  add_sink(planner, launch, job);
  const Extent grid{conv.groups * weights.packing.panels, ceil_div(conv.output.pixels(), tile.rows),
                    ceil_div(weights.packing.depth, split_depth)};
  launch.groups = grid[0] * grid[1] * grid[2];
  planner.emit(std::move(launch), grid, name, job.multiply_adds);
}

// A work-item's tiles and panels. Cores share whichever is larger, the input or the weights, and each reads all of the
// other. The inputs of a block stay in the cache while its panels pass.
Extent vector_block(const Convolution& conv, const Extent& grid, const Method& method, const Traits& traits) {
  constexpr Index kCachedBytes = 384 << 10;
  const Index tile_bytes = method.tile.rows * conv.group_inputs() * conv.y.stride * conv.x.stride * kFloatBytes;
  const Index most_tiles = std::max<Index>(kCachedBytes / tile_bytes, 1);
  const Index pieces = 8 * traits.compute_units;
  if (conv.output.pixels() > conv.taps() * conv.group_outputs() || grid[1] < traits.compute_units) {
    return {std::min(ceil_div(grid[0], pieces), most_tiles), grid[1], 1};
  }
  const Index blocks =
      std::max(ceil_div(grid[0], most_tiles), grid[1] < 2 * traits.compute_units ? traits.compute_units : 1);
  return {ceil_div(grid[0], blocks), ceil_div(grid[1] * blocks, pieces), 1};
}

void emit_vectors(Planner& planner, const Job& job, const Method& method, const PackedWeights& weights,
                  const std::string& name) {
  const Convolution& conv = job.conv;
  Launch launch = planner.start("convolve_vectors");
  launch.define("POINTWISE", is_pointwise(conv));
  launch.define("ROWS", method.tile.rows).define("VECTORS", method.tile.columns / launch.lanes);
  add_product(launch, job, weights, weights.packing.depth);
  launch.with(planner.upload(run_table(conv, conv.group_inputs(), weights.packing.depth)));
  launch.with(planner.upload(Tensor::filled({(conv.group_inputs() - 1) * conv.input.channel_stride + 1}, 0)));
  add_sink(planner, launch, job);
  const Extent grid{ceil_div(conv.output.pixels(), method.tile.rows), conv.groups * weights.packing.panels, 1};
  planner.emit(std::move(launch), grid, name, job.multiply_adds, vector_block(conv, grid, method, planner.traits()));
}

}  // namespace

void emit_direct(Planner& planner, const Job& job, const Method& method, const PackedWeights& weights,
                 const std::string& name) {
  if (!planner.traits().gpu_form) return emit_vectors(planner, job, method, weights, name);
  emit_in_splits(planner, job, method, weights.packing.depth, [&](const Job& part, Index split_depth, Index) {
    emit_tiles(planner, part, method.tile, weights, split_depth, name);
  });
}

void emit_method(Planner& planner, const Job& job, const Method& method) {
  if (method.span > 0) return emit_winograd(planner, job, method);
  const Packing packing = packing_for(job.conv, method.tile);
  const PackedWeights weights = packed_once(planner, job.conv, packing, "panels", planner.resources().stores_halves(),
                                            [&] { return pack_weights(job.conv, packing); });
  if (method.kind == Method::Kind::kVectorProduct) return emit_vector_product(planner, job, method, weights);
  emit_direct(planner, job, method, weights, method.name(job.conv));
}

}  // namespace netc::opencl
