#include <array>

#include "cpu/flush_denormals.h"
#include "cpu/planning/lowering.h"
#include "cpu/simd/plane.h"
#include "reference/evaluate.h"

namespace netc::cpu {
namespace {

// The outputs are the node's, then room for one step's gates, and each task's scratch memory.
struct Recurrence {
  op::Cell cell;
  std::shared_ptr<const Kernel> product;  // Of the hidden state and the weights, plus the step's own gates.
  Layout state;
  Layout gates;
  Index tasks;

  std::vector<Tensor> operator()(std::span<const Tensor> inputs, std::span<float* const> outputs,
                                 const Team& team) const {
    const Index states = cell == op::Cell::kLstm ? 2 : 1;
    const Index size = state.channels;
    const Index floats = state.images * size;
    for (Index i = 0; i < states; ++i) {
      if (inputs.size() == 3) std::fill_n(outputs[1 + i], floats, 0.0F);
      if (inputs.size() > 3) std::copy_n(inputs[3 + i].data(), floats, outputs[1 + i]);
    }
    const simd::Destination hidden{outputs[1], size};
    const simd::Destination memory{outputs[states], size};
    const Image sums{gates, outputs[1 + states]};
    const auto gate = [&](Index i) { return simd::Destination{sums.data + i * size, gates.channels}; };
    const auto apply = [&](Function function, simd::Source x, simd::Source y, simd::Destination to, Index width = 1) {
      simd::apply_step({function, 1}, x, y, to, {state.images, width * size});
    };

    for (Index step = 0; step < inputs[0].shape()[0]; ++step) {
      const simd::Source markers{inputs[1].data() + step * state.images, 1, 0};
      apply(Function::kMul, hidden, markers, hidden);
      const std::array<Image, 2> operands = {
          Image{state, hidden.data},
          Image{gates, const_cast<float*>(inputs[0].data()) + gates.offset(step * state.images, 0, 0)}};
      team.run(tasks, [this, &operands, &sums, scratch = &outputs[2 + states]](Index task) {
        const FlushDenormals flush;
        product->run(operands, sums, {{0, state.images}, {0, 1}, Range{0, product->traits().parts}.piece(task, tasks)},
                     Scratch(reinterpret_cast<std::byte*>(scratch[task])));
      });
      if (cell == op::Cell::kTanh) {
        apply(Function::kTanh, gate(0), {}, hidden);
      } else if (cell == op::Cell::kGru) {  // The gates are update, reset, and the candidate's two parts.
        apply(Function::kSigmoid, gate(0), {}, gate(0), 2);
        apply(Function::kMul, gate(3), gate(1), gate(3));
        apply(Function::kAdd, gate(2), gate(3), gate(2));
        apply(Function::kTanh, gate(2), {}, gate(2));
        simd::apply_step({Function::kAdd, -1}, hidden, gate(2), hidden, {state.images, size});
        apply(Function::kMul, hidden, gate(0), hidden);
        apply(Function::kAdd, hidden, gate(2), hidden);
      } else {  // The gates are input, forget, output and candidate.
        apply(Function::kSigmoid, gate(0), {}, gate(0), 3);
        apply(Function::kTanh, gate(3), {}, gate(3));
        apply(Function::kMul, gate(0), gate(3), gate(0));
        apply(Function::kMul, gate(1), markers, gate(1));
        apply(Function::kMul, memory, gate(1), memory);
        apply(Function::kAdd, memory, gate(0), memory);
        apply(Function::kTanh, memory, {}, hidden);
        apply(Function::kMul, hidden, gate(2), hidden);
      }
      std::copy_n(hidden.data, floats, outputs[0] + step * floats);
    }
    return {};
  }
};

}  // namespace

bool lower(Planner& planner, const Node& node, const op::Recurrent& op) {
  const Tensor* weights = planner.graph().constant(node.inputs[2]);
  if (weights == nullptr || op.cell == op::Cell::kGruResetFirst) return false;
  const Index streams = planner.graph().shape(node.inputs[0])[1];
  const auto rows_of = [&](Index size) {
    return as_nested({0, 0, {streams, 1, 1, size}, {size, size, size, 1}}).layout;
  };
  const Convolution conv{
      .input = rows_of(weights->shape()[1]),
      .output = rows_of(weights->shape()[0]),
      .weights = planner.weights().get(*weights, "transposed",
                                       [&] {
                                         return reference::evaluate(op::Transpose{{1, 0}}, {weights, 1})[0];
                                       }),
      .post_ops = {.bias = std::vector<float>(weights->shape()[0] + kAlignmentFloats), .residual = true}};
  KernelPtr product = planner.make_product(conv);
  const Index scratch_bytes = product->prepare(streams, 1);
  const double worthwhile = product->traits().cycles / (2 * planner.machine().hand_over_cycles + 1);
  const auto tasks = static_cast<Index>(
      std::clamp(worthwhile, 1.0, static_cast<double>(std::min(planner.resources().threads, product->traits().parts))));

  auto [inputs, outputs] = planner.plain_operands(node);
  outputs.push_back(planner.new_plain({streams, conv.output.channels}));
  for (Index task = 0; task < tasks; ++task) outputs.push_back(planner.new_plain({scratch_bytes / kFloatBytes + 1}));
  planner.emit_routine(node, "recurrence", inputs, outputs,
                       Recurrence{op.cell, std::move(product), conv.input, conv.output, tasks});
  return true;
}

}  // namespace netc::cpu
