#include "opencl/planning/lowering.h"
#include "planning/filter_gradient.h"

namespace netc::opencl {
namespace {

// Short sums make work for many work-items, and on a CPU keep their pixels in the cache. Their results take memory.
Index rows_in_slice(const FilterGradient& job) {
  constexpr Index kSlicePixels = 512;
  constexpr Index kMostPartialFloats = 2 << 20;
  const Index most = std::max<Index>(kMostPartialFloats / element_count(job.shape()), 1);
  return ceil_div(job.narrow.shape[0] * job.narrow.shape[2], std::min(ceil_div(job.pixels(), kSlicePixels), most));
}

View emit_filter_gradient(Planner& planner, const FilterGradient& job) {
  const bool depthwise = is_depthwise(job.groups, job.wide.shape[1], job.narrow.shape[1]);
  const bool swapped = job.is_pointwise();  // Which gives the weights' own order.
  const Operand wide = as_images(depthwise || swapped ? planner.channels_last(job.wide) : job.wide);
  const Operand narrow = as_images(job.narrow);
  check_windows(wide.layout, job.y, job.x);
  const Index groups = depthwise ? 1 : job.groups;
  const Index rows = swapped ? job.group_outputs() : job.group_inputs();
  const Index columns = (swapped ? wide : narrow).layout.channels / groups;
  const Index slice_rows = rows_in_slice(job);
  const Index slices = ceil_div(narrow.layout.images * narrow.layout.height, slice_rows);
  View sums = planner.new_plain({slices, groups * job.taps(), rows, columns});

  Launch launch = planner.start("filter_gradient");
  const Index tile_rows = depthwise ? 1 : rows <= 4 || launch.lanes == 8 ? 4 : 8;
  const Index tile_vectors = depthwise ? 1 : 2;
  launch.define("DEPTHWISE", depthwise).define("ROWS", tile_rows).define("VECTORS", tile_vectors);
  launch.reads("x", swapped ? narrow : wide).reads("dy", swapped ? wide : narrow);
  launch.with(Words(job.y)).with(Words(job.x)).with(Words(slice_rows)).writes("y", as_nested(sums), Storage::kFloat);
  const Extent grid{ceil_div(columns, tile_vectors * launch.lanes), ceil_div(rows, tile_rows), slices * sums.shape[1]};
  planner.emit(std::move(launch), grid,
               fmt::format("{} gradient {}x{}", depthwise ? "depthwise" : "direct", job.y.taps, job.x.taps),
               job.multiply_adds());
  if (slices > 1) {
    const View terms = std::exchange(sums, planner.new_plain({groups * job.taps(), rows, columns}));
    emit_reduction(planner, {.axes = {0}}, terms, sums);
  }
  return swapped ? sums : planner.plain(sums.reshaped({groups, job.taps(), rows, columns})->transposed({0, 3, 2, 1}));
}

}  // namespace

bool lower(Planner& planner, const Node& node, const op::FilterGradient& op) {
  return lower_filter_gradient(planner, node, op,
                               [&](const FilterGradient& job) { return emit_filter_gradient(planner, job); });
}

}  // namespace netc::opencl
