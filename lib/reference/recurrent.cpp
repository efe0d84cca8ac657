#include <algorithm>
#include <cmath>
#include <numeric>

#include "reference/compute.h"

namespace netc::reference {

Outputs compute(const op::Recurrent& op, Inputs inputs, Shapes shapes) {
  const Index streams = shapes[0][1];
  const Index size = shapes[0][2];
  Outputs outputs;
  for (const Shape& shape : shapes) outputs.push_back(Tensor::filled(shape, 0));
  for (std::size_t i = 3; i < inputs.size(); ++i)
    std::ranges::copy(inputs[i].values(), outputs[i - 2].writable().begin());

  std::vector<float> gates(inputs[0].shape()[2]);
  for (Index item = 0; item < shapes[0][0] * streams; ++item) {
    const float marker = inputs[1].data()[item];
    float* hidden = outputs[1].writable().data() + item % streams * size;
    const auto sum_gates = [&](Index first, const float* state) {
      for (Index gate = first; gate < std::ssize(gates); ++gate) {
        gates[gate] = inputs[0].data()[item * std::ssize(gates) + gate] +
                      marker * std::inner_product(state, state + size, inputs[2].data() + gate * size, 0.0F);
      }
    };
    sum_gates(0, hidden);
    if (op.cell == op::Cell::kGruResetFirst) {
      for (Index i = 0; i < size; ++i) gates[size + i] = sigmoid(gates[size + i]) * hidden[i];
      sum_gates(2 * size, &gates[size]);
    }
    if (op.cell == op::Cell::kTanh) {
      std::ranges::transform(gates, hidden, [](float gate) { return std::tanh(gate); });
    } else if (op.cell != op::Cell::kLstm) {
      for (Index i = 0; i < size; ++i) {
        const float scaled = op.cell == op::Cell::kGru ? sigmoid(gates[size + i]) * gates[3 * size + i] : 0;
        const float candidate = std::tanh(gates[2 * size + i] + scaled);
        hidden[i] = candidate + sigmoid(gates[i]) * (marker * hidden[i] - candidate);
      }
    } else {
      float* memory = outputs[2].writable().data() + item % streams * size;
      for (Index i = 0; i < size; ++i) {
        memory[i] = marker * sigmoid(gates[size + i]) * memory[i] + sigmoid(gates[i]) * std::tanh(gates[3 * size + i]);
        hidden[i] = sigmoid(gates[2 * size + i]) * std::tanh(memory[i]);
      }
    }
    std::copy_n(hidden, size, outputs[0].writable().data() + item * size);
  }
  return outputs;
}

}  // namespace netc::reference
