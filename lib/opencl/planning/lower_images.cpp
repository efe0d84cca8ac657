#include "graph/shape_rules.h"
#include "opencl/planning/lowering.h"

// Operators without weights that combine neighbouring values of images.
namespace netc::opencl {
namespace {

Operand input_images(Planner& planner, const Node& node) { return as_images(planner.channels_last(node.inputs[0])); }

Operand output_images(Planner& planner, const Node& node, Index output = 0) {
  return as_images(planner.channels_last_output(node.outputs[output]));
}

bool emit_over(Planner& planner, const Launch& launch, const Operand& y, std::string name) {
  planner.emit(launch, launch.grid_over(y.layout), std::move(name));
  return true;
}

}  // namespace

bool lower(Planner& planner, const Node& node, const op::Pool& op) {
  const op::Pool pool = resolve_window(op, planner.graph().shape(node.inputs[0]));
  const Reach down{pool.kernel[0], pool.strides[0], pool.pads[0]};
  const Reach across{pool.kernel[1], pool.strides[1], pool.pads[1]};
  const Operand x = input_images(planner, node);
  const Operand y = output_images(planner, node);
  check_reach(x.layout, down, across);
  const bool averages = op.method == op::Pooling::kAverage;
  Launch launch = planner.start("pool");
  launch.define("AVERAGE", averages).define("MASK", op.mask);
  launch.define("TAPS", !averages && !op.mask && down.taps == across.taps && down.taps <= 3 ? down.taps : 0);
  launch.reads("x", x).with(Words(down)).with(Words(across)).writes("y", y, Storage::kAsInput);
  if (op.mask) {
    launch.writes("mask", output_images(planner, node, 1), Storage::kFloat);
  } else {
    launch.reads("mask", x);
  }
  return emit_over(planner, launch, y,
                   fmt::format("{} pool {}x{}", averages ? "average" : "max", down.taps, across.taps));
}

bool lower(Planner& planner, const Node& node, const op::Lrn& op) {
  const Operand x = input_images(planner, node);
  const Operand y = output_images(planner, node);
  Launch launch = planner.start("lrn");
  launch.define("USUAL_BETA", op.beta == op::Lrn().beta).reads("x", x);
  launch.with(Words(std::min(op.size / 2, x.layout.channels - 1)));  // A wider window holds no more.
  launch.with(Words(op.alpha / static_cast<float>(op.size))).with(Words(op.beta)).with(Words(op.k));
  return emit_over(planner, launch.writes("y", y, Storage::kAsInput), y, "lrn");
}

bool lower(Planner& planner, const Node& node, const op::Resize& op) {
  Launch launch = planner.start("resize");
  launch.define("BILINEAR", op.sampling == op::Sampling::kBilinear).reads("x", input_images(planner, node));
  const Operand y = output_images(planner, node);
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
