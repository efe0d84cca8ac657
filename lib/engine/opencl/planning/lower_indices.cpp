#include "opencl/planning/lowering.h"

// Operators that give or take indices. All work on plain tensors.
namespace netc::opencl {

bool lower(Planner& planner, const Node& node, const op::TopK& op) {
  const Range axis{op.axis, op.axis + 1};
  const Operand x = as_three_axes(planner.plain(node.inputs[0]), axis);
  Launch launch = planner.start("top_k", 1);
  launch.define("LOWER_FIRST", op.lower_first)
      .reads("x", x)
      .writes("values", as_three_axes(planner.plain_output(node.outputs[0]), axis), Storage::kFloat)
      .writes("indices", as_three_axes(planner.plain_output(node.outputs[1]), axis), Storage::kFloat);
  planner.emit(std::move(launch), {x.layout.channels, x.layout.height, 1}, "top k");
  return true;
}

bool lower(Planner& planner, const Node& node, const op::Gather& op) {
  const View indices = planner.plain(node.inputs[1]);
  Launch launch = planner.start("gather_rows");
  launch.reads("x", as_three_axes(planner.plain(node.inputs[0]), {op.axis, op.axis + 1}));
  const Operand y = as_three_axes(planner.plain_output(node.outputs[0]), {op.axis, op.axis + indices.rank()});
  launch.reads("indices", as_flat(indices)).writes("y", y, Storage::kAsInput).with(FaultFlag{});
  planner.emit(launch, launch.grid_over(y.layout), "gather");
  return true;
}

bool lower(Planner& planner, const Node& node, const op::Scatter& /*op*/) {
  const Range planes{0, 2};
  const Operand x = as_three_axes(planner.plain(node.inputs[0]), planes);
  const Operand mask = as_three_axes(planner.plain(node.inputs[1]), planes);
  const Operand y = as_three_axes(planner.plain_output(node.outputs[0]), planes);
  for (int pass = 0; pass < 3; ++pass) {
    Launch launch = planner.start("unpool", 1);
    launch.reads("x", x).reads("mask", mask).writes("y", y, Storage::kFloat).with(Words(pass)).with(FaultFlag{});
    planner.emit(launch, launch.grid_over(pass == 1 ? x.layout : y.layout), "unpool");
  }
  return true;
}

bool lower(Planner& planner, const Node& node, const op::NonZero& /*op*/) {
  Launch launch = planner.start("non_zero", 1);
  launch.reads("x", as_flat(planner.plain(node.inputs[0])));
  const View list = planner.plain_output(node.outputs[0]);
  planner.emit(launch.writes("y", as_flat(list), Storage::kFloat), {1, 1, 1}, "nonzeros");
  planner.mark_list(list);
  return true;
}

}  // namespace netc::opencl
