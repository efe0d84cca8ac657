#include "graph/cost.h"
#include "graph/shape_rules.h"
#include "opencl/planning/lowering.h"

// The operators with weights that the tuned convolutions do not take.
namespace netc::opencl {
namespace {

// `x` and `y` are as items x channels x positions, and `axes` has an Axis of cl/filter.cl for each spatial one.
struct Geometry {
  Range x_channels;
  Range y_channels;
  Words axes;
  Index groups = 1;
  bool transposed = false;
};

bool emit_filter(Planner& planner, const Node& node, Geometry geometry, const Steps& epilogue) {
  const Operand x = as_three_axes(planner.plain(node.inputs[0]), geometry.x_channels);
  const View weights = planner.plain(node.inputs[kWeightsInput]);
  const View bias = planner.plain(node.inputs[kBiasInput]);
  const ValueId output = node.outputs[0];
  const View sums = epilogue.empty() ? planner.plain_output(output) : planner.new_plain(planner.graph().shape(output));
  const Operand y = as_three_axes(sums, geometry.y_channels);
  geometry.axes.add(0);  // A buffer cannot be empty.
  Launch launch = planner.start("filter", 1);
  launch.define("TRANSPOSED", geometry.transposed).reads("x", x).reads("weights", as_three_axes(weights, {0, 2}));
  launch.reads("bias", as_flat(bias)).with(planner.upload(geometry.axes.as_tensor()));
  launch.with(Words(weights.rank() - 2)).with(Words(geometry.groups)).writes("y", y, Storage::kFloat);
  planner.emit(launch, launch.grid_over(y.layout), "plain filter", multiply_adds(planner.graph(), node));
  if (!epilogue.empty()) {
    lower_steps(planner, epilogue, sums, std::span(node.inputs).subspan(kFirstEpilogueInput), output);
  }
  return true;
}

bool lower_filter(Planner& planner, const Node& node, const op::Filter& op, bool transposed) {
  const Shape& x = planner.graph().shape(node.inputs[0]);
  const Shape& y = planner.graph().shape(node.outputs[0]);
  const Shape& weights = planner.graph().shape(node.inputs[kWeightsInput]);
  const Index first = std::ssize(x) - std::ssize(op.strides);
  const Shape pads = resolve_pads(op, x, weights).pads;
  Words axes;
  for (Index i = std::ssize(op.strides) - 1; i >= 0; --i) {
    axes.add(Words(x[first + i], y[first + i], WindowAxis{weights[2 + i], op.strides[i], pads[i], op.dilations[i]}));
  }
  return emit_filter(planner, node, {{first - 1, first}, {first - 1, first}, axes, op.groups, transposed}, op.epilogue);
}

}  // namespace

bool lower(Planner& planner, const Node& node, const op::Conv& op) {
  return netc::lower(planner, node, op) || lower_filter(planner, node, op, false);
}

bool lower(Planner& planner, const Node& node, const op::ConvTranspose& op) {
  return netc::lower(planner, node, op) || lower_filter(planner, node, op, true);
}

bool lower(Planner& planner, const Node& node, const op::MatMul& op) {
  const Range inputs{op.axis, std::ssize(planner.graph().shape(node.inputs[0]))};
  return netc::lower(planner, node, op) ||
         emit_filter(planner, node, {inputs, {op.axis, op.axis + 1}, Words(), 1, true}, op.epilogue);
}

bool lower(Planner& planner, const Node& node, const op::BatchMatMul& /*op*/) {
  constexpr Index kRun = 4;  // So many rows share the loading of the second matrix.
  const Operand left = as_matrices(planner, planner.view(node.inputs[0]));
  const Operand right = as_matrices(planner, planner.plain(node.inputs[1]));
  const Operand y = as_matrices(planner, planner.plain_output(node.outputs[0]));
  Launch launch = planner.start("batch_product");
  launch.define("RUN", kRun).reads("a", left).reads("b", right).writes("y", y, Storage::kFloat);
  planner.emit(launch, launch.grid_over(y.layout, kRun), "batch product", multiply_adds(planner.graph(), node));
  return true;
}

bool lower(Planner& planner, const Node& node, const op::Recurrent& op) {
  if (op.cell != op::Cell::kTanh && op.cell != op::Cell::kLstm) return false;
  const bool is_lstm = op.cell == op::Cell::kLstm;
  const View gates = planner.plain(node.inputs[0]);
  const View markers = planner.plain(node.inputs[1]);
  const View weights = planner.plain(node.inputs[2]);
  const Shape state = planner.graph().shape(node.outputs[1]);
  const auto first_state = [&](std::size_t input) {
    return input < node.inputs.size() ? planner.plain(node.inputs[input])
                                      : planner.add_constant(Tensor::filled(state, 0));
  };
  View old_hidden = first_state(3);
  View old_memory = is_lstm ? first_state(4) : old_hidden;
  const View sequence = planner.plain_output(node.outputs[0]);
  const auto as_rows = [](const View& plain) { return as_three_axes(plain, {0, plain.rank() - 1}); };
  const std::optional<View> memory = is_lstm ? std::optional(planner.plain_output(node.outputs[2])) : std::nullopt;
  for (Index step = 0; step < gates.shape[0]; ++step) {
    const View hidden = sequence.sliced(0, step, 1);
    Launch launch = planner.start("recur");
    launch.define("LSTM", is_lstm).reads("gates", as_flat(gates.sliced(0, step, 1)));
    launch.reads("markers", as_flat(markers.sliced(0, step, 1)));
    launch.is_aligned = true;  // Those two are read singly.
    launch.reads("weights", as_rows(weights)).reads("old_hidden", as_rows(old_hidden));
    launch.reads("old_memory", as_rows(old_memory)).writes("hidden", as_rows(hidden), Storage::kFloat);
    launch.writes("memory", as_rows(memory.value_or(hidden)), Storage::kFloat);
    planner.emit(std::move(launch), {state[2], state[1], 1}, is_lstm ? "lstm step" : "tanh step");
    old_hidden = hidden;
    old_memory = memory.value_or(hidden);
  }
  planner.bind(node.outputs[1], old_hidden);
  return true;
}

}  // namespace netc::opencl
