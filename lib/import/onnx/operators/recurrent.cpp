#include <algorithm>

#include "onnx_import/rules.h"

namespace netc::onnx_import {
namespace {

enum RecurrentInput : Index { kSequence, kInputWeights, kStateWeights, kBiases, kLengths, kFirstHidden };

constexpr Index kNoGate = -1;

struct CellForm {
  op::Cell cell;
  Names activations;
  Index stated_gates;
  Shape input_gates;  // For each of the cell's gates, which of ONNX's it is.
  Shape state_gates;
};

class Recurrence {
 public:
  Recurrence(Call& call, CellForm form) : call_(call), form_(std::move(form)), batch_first_(call.flag("layout")) {
    const Attribute* activations = call.attribute("activations");
    for (std::size_t i = 0; activations != nullptr && i < activations->texts.size(); ++i)
      require(activations->texts[i] == form_.activations[i % form_.activations.size()],
              "its activation {} is not supported; use the usual ones", activations->texts[i]);
    size_ = call.fixed_length(call.input(kStateWeights), 2);
    require(call.integer("hidden_size", size_) == size_, "its hidden_size does not suit its weights");
    x_ = time_first(call.input());
    require(call.rank(x_) == 3, "its input {} is no sequence", to_string(call.shape(x_)));
    for (const Size& length : call.has(kLengths) ? call.numbers(kLengths) : Sizes())
      require(length == call.length(x_, 0), "sequences that are shorter than its input are not supported");
  }

  void lower() {
    const Index direction = call_.choice("direction", {"forward", "reverse", "bidirectional"});
    std::vector<Values> runs{run(0, direction == 1)};
    if (direction == 2) runs.push_back(run(1, true));
    for (std::size_t output = 0; output < runs[0].size(); ++output) {
      const ValueId all =
          call_.concat(map_each(runs, [&](const Values& each) { return each[output]; }), output == 0 ? 1 : 0);
      call_.give(output > 0 ? time_first(all) : batch_first_ ? call_.transpose(all, {2, 0, 1, 3}) : all);
    }
  }

 private:
  ValueId time_first(ValueId x) { return batch_first_ ? call_.transpose(x, {1, 0, 2}) : x; }

  ValueId reversed(ValueId x, bool is_backward) {
    return is_backward ? call_.slice(x, 0, call_.length(x, 0) - 1, call_.length(x, 0), -1) : x;
  }

  // The rows of these gates, from `first` on, in one direction's part of the input.
  ValueId gate_rows(Index input, Index direction, const Shape& gates, Index first = 0) {
    const ValueId stated = call_.input(input);
    const Size columns = input == kBiases ? 1 : call_.length(stated, 2);
    const Index count = form_.stated_gates * size_ * (input == kBiases ? 2 : 1);
    const ValueId rows = call_.reshape_to(call_.slice(stated, 0, direction, 1), {count, columns});
    return call_.concat(map_each(gates,
                                 [&](Index gate) {
                                   return gate == kNoGate ? call_.filled({size_, columns}, 0)
                                                          : call_.slice(rows, 0, (first + gate) * size_, size_);
                                 }),
                        0);
  }

  Values run(Index direction, bool is_backward) {
    const ValueId x = reversed(x_, is_backward);
    ValueId gates =
        matrix_product(call_, x, call_.transpose(gate_rows(kInputWeights, direction, form_.input_gates), {1, 0}));
    if (call_.has(kBiases)) {
      const ValueId own = gate_rows(kBiases, direction, form_.input_gates);
      gates = call_.plus(
          gates, call_.transpose(call_.add(own, gate_rows(kBiases, direction, form_.state_gates, form_.stated_gates)),
                                 {1, 0}));
    }
    const Size steps = call_.length(x, 0);
    const Size items = call_.length(x, 1);
    Values inputs{gates, call_.filled({steps, items}, 1), gate_rows(kStateWeights, direction, form_.state_gates)};
    for (Index input = kFirstHidden; input <= kFirstHidden + (form_.cell == op::Cell::kLstm ? 1 : 0); ++input)
      inputs.push_back(call_.has(input) ? call_.slice(time_first(call_.input(input)), 0, direction, 1)
                                        : call_.filled({1, items, size_}, 0));
    Values outputs = call_.outputs(op::Recurrent{form_.cell}, inputs);
    outputs[0] = call_.reshape_to(reversed(outputs[0], is_backward), {steps, 1, items, size_});
    return outputs;
  }

  Call& call_;
  CellForm form_;
  bool batch_first_;
  Index size_;
  ValueId x_;
};

void lstm(Call& call) {
  require(!call.flag("input_forget"), "its attribute 'input_forget' is not supported");
  Recurrence(call, {op::Cell::kLstm, {"Sigmoid", "Tanh", "Tanh"}, 4, {0, 2, 1, 3}, {0, 2, 1, 3}}).lower();
}

void gru(Call& call) {
  const Names activations{"Sigmoid", "Tanh"};
  Recurrence(call, call.flag("linear_before_reset")
                       ? CellForm{op::Cell::kGru, activations, 3, {0, 1, 2, kNoGate}, {0, 1, kNoGate, 2}}
                       : CellForm{op::Cell::kGruResetFirst, activations, 3, {0, 1, 2}, {0, 1, 2}})
      .lower();
}

}  // namespace

Rules recurrent_rules() {
  return {{"GRU", gru}, {"LSTM", lstm}, {"RNN", [](Call& c) {
                                           Recurrence(c, {op::Cell::kTanh, {"Tanh"}, 1, {0}, {0}}).lower();
                                         }}};
}

}  // namespace netc::onnx_import
