#include "graph/shape_rules.h"
#include "opencl/planning/lowering.h"
#include "reference/samples.h"

// Operators without weights that combine neighbouring values of images.
namespace netc::opencl {
namespace {

Operand input_images(Planner& planner, const Node& node, Index input = 0) {
  return as_images(planner.channels_last(node.inputs[input]));
}

Operand output_images(Planner& planner, const Node& node, Index output = 0) {
  return as_images(planner.channels_last_output(node.outputs[output]));
}

bool emit_over(Planner& planner, const Launch& launch, const Operand& y, std::string name) {
  planner.emit(launch, launch.grid_over(y.layout), std::move(name));
  return true;
}

// The stage and the inputs are as in cl/lrn.cl.
bool emit_lrn(Planner& planner, const op::Lrn& op, Index stage, const std::array<Operand, 3>& inputs,
              const Operand& y) {
  Launch launch = planner.start("lrn");
  launch.define("STAGE", stage).define("USUAL_BETA", op.beta == op::Lrn().beta);
  launch.reads("x", inputs[0]).reads("dy", inputs[1]).reads("ratios", inputs[2]);
  launch.with(Words(std::min(op.size / 2, y.layout.channels - 1)));  // A wider window holds no more.
  launch.with(Words(op.alpha / static_cast<float>(op.size))).with(Words(op.beta)).with(Words(op.k));
  return emit_over(planner, launch.writes("y", y, Storage::kAsInput), y, stage == 0 ? "lrn" : "lrn gradient");
}

}  // namespace

bool lower(Planner& planner, const Node& node, const op::Pool& op) {
  const op::Pool pool = resolve_window(op, planner.graph().shape(node.inputs[0]));
  const WindowAxis down{pool.kernel[0], pool.strides[0], pool.pads[0]};
  const WindowAxis across{pool.kernel[1], pool.strides[1], pool.pads[1]};
  const Operand x = input_images(planner, node);
  const Operand y = output_images(planner, node);
  check_windows(x.layout, down, across);
  const bool averages = op.method == op::Pooling::kAverage;
  Launch launch = planner.start("pool");
  launch.define("AVERAGE", averages).define("MASK", op.mask);
  launch.define("TAPS", !averages && !op.mask && down.taps == across.taps && down.taps <= 3 ? down.taps : 0);
  launch.define("COUNTS_PADS", op.counts_pads).reads("x", x).with(Words(down)).with(Words(across));
  launch.with(Words(pool.pads_at_end()[0])).with(Words(pool.pads_at_end()[1])).writes("y", y, Storage::kAsInput);
  if (op.mask) {
    launch.writes("mask", output_images(planner, node, 1), Storage::kFloat);
  } else {
    launch.reads("mask", x);
  }
  return emit_over(planner, launch, y,
                   fmt::format("{} pool {}x{}", averages ? "average" : "max", down.taps, across.taps));
}

bool lower(Planner& planner, const Node& node, const op::PoolGradient& op) {
  const WindowAxis down{op.kernel[0], op.strides[0], op.pads[0]};
  const WindowAxis across{op.kernel[1], op.strides[1], op.pads[1]};
  const bool has_mask = node.inputs.size() > 1;
  Launch launch = planner.start("pool_gradient");
  launch.define("MASK", has_mask).reads("dy", input_images(planner, node));
  launch.reads("mask", input_images(planner, node, has_mask ? 1 : 0)).with(Words(down)).with(Words(across));
  const Operand dx = output_images(planner, node);
  check_windows(dx.layout, down, across);
  return emit_over(planner, launch.writes("dx", dx, Storage::kAsInput), dx,
                   fmt::format("{} pool gradient {}x{}", has_mask ? "max" : "average", down.taps, across.taps));
}

bool lower(Planner& planner, const Node& node, const op::Lrn& op) {
  const Operand x = input_images(planner, node);
  return emit_lrn(planner, op, 0, {x, x, x}, output_images(planner, node));
}

bool lower(Planner& planner, const Node& node, const op::LrnGradient& op) {
  const op::Lrn lrn{op.size, op.alpha, op.beta, op.k};
  const Operand dy = input_images(planner, node);
  const Operand x = input_images(planner, node, 1);
  const Operand ratios = as_images(planner.new_channels_last(planner.graph().shape(node.outputs[0])));
  emit_lrn(planner, lrn, 1, {x, dy, x}, ratios);
  return emit_lrn(planner, lrn, 2, {x, dy, ratios}, output_images(planner, node));
}

bool lower(Planner& planner, const Node& node, const op::Resize& op) {
  Launch launch = planner.start("resize");
  launch.define("BILINEAR", op.sampling == op::Sampling::kBilinear).reads("x", input_images(planner, node));
  const Operand y = output_images(planner, node);
  const Graph& graph = planner.graph();
  const op::Resize sized = resolve_factors(op, graph.shapes(node.inputs));
  Words samples;
  for (const int side : {0, 1}) {
    for (const auto& [low, high, share] : reference::resize_samples(sized, side, graph.shape(node.inputs[0])[2 + side],
                                                                    graph.shape(node.outputs[0])[2 + side]))
      samples.add(Words(low, high, share));
  }
  launch.with(planner.upload(samples.as_tensor()));
  return emit_over(planner, launch.writes("y", y, Storage::kAsInput), y, "resize");
}

bool lower(Planner& planner, const Node& node, const op::RoiPool& op) {
  Launch launch = planner.start("pool_regions");
  launch.define("POSITION_SENSITIVE", op.position_sensitive).reads("x", input_images(planner, node));
  launch.reads("regions", as_flat(planner.plain(node.inputs[1]))).with(Words(op.scale));
  const Operand y = output_images(planner, node);
  return emit_over(planner, launch.writes("y", y, Storage::kHalf).with(FaultFlag{}), y, "region pool");
}

}  // namespace netc::opencl
