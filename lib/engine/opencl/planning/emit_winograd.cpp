#include <fmt/format.h>
#include <fmt/ranges.h>

#include "opencl/planning/convolution.h"
#include "planning/winograd.h"

namespace netc::opencl {
namespace {

Launch start_transform(const Planner& planner, std::string kernel, const Patches& patches, int span) {
  Launch launch = planner.start(std::move(kernel), transform_lanes(planner.traits()));
  launch.define("SPAN", span).define("SIDE", patches.side).define("OUTLIER_RATIO", static_cast<Index>(kOutlierRatio));
  launch.definitions["INPUT_MATRIX"] = fmt::format("{:a}f", fmt::join(winograd_input_matrix(span), "f, "));
  launch.definitions["OUTPUT_MATRIX"] =
      fmt::format("{:a}f", fmt::join(winograd_output_matrix(span, static_cast<int>(patches.side)), "f, "));
  return launch;
}

// They stay floats in any precision, since the transforms magnify rounding.
PackedWeights transformed_weights(Planner& planner, const Convolution& conv, int span, const Packing& packing) {
  return packed_once(planner, conv, packing, fmt::format("winograd {}", span), false,
                     [&] { return pack_winograd_weights(conv, span, packing); });
}

// Adds the weights for the patches with outliers, and a kernel's Filters.
void add_filters(Planner& planner, Launch& launch, const Convolution& conv) {
  const Packing packing{1, conv.taps() * conv.group_inputs(), round_up(conv.group_outputs(), launch.lanes)};
  const float harmless = harmless_energy(conv.biases(), mean_square(conv.weights.values()));
  launch.with(
      packed_once(planner, conv, packing, "filters", false, [&] { return pack_weights(conv, packing); }).buffer);
  launch.with(Words(conv.group_inputs(), packing.width, harmless));
}

Words words_of(const Patches& patches, const Convolution& conv) {
  return Words(patches.down, patches.across, conv.y, conv.x, conv.pads_widely() ? 1 : 0);
}

void emit_in_blocks(Planner& planner, const Job& job, const Method& method) {
  const Convolution& conv = job.conv;
  const Patches patches(conv, method.span);
  const Packing packing{ceil_div(conv.group_outputs(), method.tile.columns), conv.group_inputs(), method.tile.columns};
  Launch launch = start_transform(planner, "winograd_blocks", patches, method.span);
  const Blocking blocking(conv, method, launch.lanes);
  launch.define("ROWS", method.tile.rows).define("VECTORS", method.tile.columns / launch.lanes);
  add_product(launch, job, transformed_weights(planner, conv, method.span, packing), packing.depth);
  launch.with(words_of(patches, conv));
  launch.with(
      Words(patches.count, method.block_patches, blocking.input_pitch, blocking.input_plane, blocking.product_plane));
  launch.with(LocalMemory{blocking.total * kFloatBytes});
  add_filters(planner, launch, conv);
  add_sink(planner, launch, job);
  const Index blocks = ceil_div(patches.count, method.block_patches);
  planner.emit(std::move(launch), {blocks, conv.groups, 1}, method.name(conv), job.multiply_adds,
               Extent{ceil_div(blocks, 16 * planner.traits().compute_units), 1, 1});
}

void emit_in_planes(Planner& planner, const Job& job, const Method& method) {
  const Convolution& conv = job.conv;
  const Patches patches(conv, method.span);
  const Index lanes = transform_lanes(planner.traits());
  const auto new_planes = [&](Layout& layout) {
    const Operand planes = as_images(planner.new_channels_last({1, layout.channels, 1, patches.count}));
    layout = planes.layout;
    return planes;
  };
  Job products{
      .conv = plane_products(conv, method.span, lanes), .multiply_adds = job.multiply_adds, .storage = Storage::kFloat};
  products.x = new_planes(products.conv.input);
  products.y = new_planes(products.conv.output);

  Launch input = start_transform(planner, "winograd_input", patches, method.span);
  input.reads("x", job.x).with(words_of(patches, conv)).writes("planes", products.x, Storage::kFloat);
  planner.emit(std::move(input), {ceil_div(conv.group_inputs(), lanes), conv.groups, patches.count}, "transform");

  const Packing packing = packing_for(products.conv, method.tile);
  emit_direct(planner, products, method, transformed_weights(planner, conv, method.span, packing), method.name(conv));

  Launch output = start_transform(planner, "winograd_output", patches, method.span);
  output.reads("planes", products.y).with(words_of(patches, conv));
  const bool is_aligned = output.is_aligned;
  add_filters(planner, output.reads("x", job.x), conv);
  output.is_aligned = is_aligned;  // The input is read singly.
  add_sink(planner, output, job);
  planner.emit(std::move(output), {ceil_div(conv.group_outputs(), lanes), conv.groups, patches.count},
               "transform back");
}

}  // namespace

void emit_winograd(Planner& planner, const Job& job, const Method& method) {
  (method.kind == Method::Kind::kWinogradBlocks ? emit_in_blocks : emit_in_planes)(planner, job, method);
}

}  // namespace netc::opencl
