#include "caffe/layer.h"

namespace netc::caffe {
namespace {

// x times the next blob, which is outputs x inputs, plus the blob after it if there is a bias.
ValueId project(Layer& layer, ValueId x, Index axis, Index outputs, bool has_bias) {
  const pb::RecurrentParameter& p = layer.definition().recurrent_param();
  const Index depth = element_count(layer.shape(x), layer.axis(x, axis), layer.rank(x));
  const ValueId weights = layer.transpose(layer.weights({outputs, depth}, weight_filler(p.weight_filler())), {1, 0});
  return layer.node(op::MatMul{axis}, {x, weights, layer.bias(outputs, p.bias_filler(), has_bias)});
}

// Every step's hidden state, then the last states if they are exposed.
Values recur(Layer& layer, op::Cell cell) {
  const pb::RecurrentParameter& p = layer.definition().recurrent_param();
  require(p.num_output() > 0, "it has no outputs; set num_output");
  const Index gate_count = Index{p.num_output()} * (cell == op::Cell::kLstm ? 4 : 1);
  const Index states = !p.expose_hidden() ? 0 : cell == op::Cell::kLstm ? 2 : 1;
  const Index data = layer.bottom_count() - states;
  require(data == 2 || data == 3,
          "it has {} bottoms; give it the sequence, its markers, any static input, and {} states", layer.bottom_count(),
          states);

  ValueId x = layer.bottom();
  if (layer.rank(x) == 2) x = layer.reshape(x, 2, 0, {1});
  ValueId gates = project(layer, x, 2, gate_count, true);
  if (data == 3) gates = layer.add(gates, project(layer, layer.bottom(2), 1, gate_count, false), 1);
  Values inputs = {gates, layer.bottom(1),
                   layer.weights({gate_count, p.num_output()}, weight_filler(p.weight_filler()))};
  inputs.insert(inputs.end(), layer.bottoms().begin() + data, layer.bottoms().end());
  Values tops = layer.outputs(op::Recurrent{cell}, inputs);
  tops.resize(1 + states);
  return tops;
}

Values lstm(Layer& layer) { return recur(layer, op::Cell::kLstm); }

Values rnn(Layer& layer) {
  Values tops = recur(layer, op::Cell::kTanh);
  tops[0] =
      layer.apply(project(layer, tops[0], 2, layer.definition().recurrent_param().num_output(), true), Function::kTanh);
  return tops;
}

Values lstm_unit(Layer& layer) {
  const Values gates = layer.outputs(op::Split{2, 4}, {layer.bottom(1)});
  const auto gated = [&](int gate, ValueId x) {
    return layer.multiply(layer.apply(gates[gate], Function::kSigmoid), x);
  };
  const ValueId kept = layer.multiply(gated(1, layer.bottom(0)), layer.bottom(2));
  const ValueId memory = layer.add(kept, gated(0, layer.apply(gates[3], Function::kTanh)));
  return {memory, gated(2, layer.apply(memory, Function::kTanh))};
}

constexpr std::string_view kCarriesOn = "A run can continue the one before.";

constexpr LayerType kRecurrentTypes[] = {
    {"LSTM", lstm, {"recurrent_param"}, {2, 5}, {1, 3}, true, "BVLC", kCarriesOn},
    {"LSTMUnit", lstm_unit, {}, {3}, {2}},
    {"RNN", rnn, {"recurrent_param"}, {2, 4}, {1, 2}, true, "BVLC", kCarriesOn},
};

}  // namespace

std::span<const LayerType> recurrent_layers() { return kRecurrentTypes; }

}  // namespace netc::caffe
