#include "onnx_import/net.h"

#include <algorithm>
#include <utility>

#include "onnx_import/model.h"
#include "reference/evaluate.h"

namespace netc::onnx_import {
namespace {

bool are_fixed(const Sizes& sizes) { return std::ranges::all_of(sizes, &Size::is_fixed); }

// Each turns `y`, which starts as the sizes of x, into those of an output. `now` is that output's present shape.
struct SizeRules {
  void filter(const op::Filter& op, bool transposed) {
    y[1] = now[1];
    for (std::size_t i = 0; i < op.strides.size(); ++i) {
      const Index extent = op.dilations[i] * (weights[2 + i] - 1) + 1;
      Size& side = y[2 + i];
      side = transposed ? (side - 1) * op.strides[i] + (extent - op.pads[i] - op.pads_at_end()[i])
             : op.pad_rule != op::PadRule::kStated
                 ? quotient_up(side, op.strides[i])
                 : window_count(side, op.pads[i], op.pads_at_end()[i], extent, op.strides[i]);
    }
  }

  void operator()(const op::Conv& op) { filter(op, false); }
  void operator()(const op::ConvTranspose& op) { filter(op, true); }
  void operator()(const op::MatMul& /*op*/) { y.back() = now.back(); }
  void operator()(const op::BatchMatMul& /*op*/) { y.back() = inputs[1].back(); }
  void operator()(const op::RoiPool& /*op*/) { y = {inputs[1][0], y[1], now[2], now[3]}; }
  void operator()(const op::Transpose& op) {
    y = map_each(op.order, [&](Index axis) { return inputs[0][axis]; });
  }
  void operator()(const op::Gather& op) { y.insert(y.erase(y.begin() + op.axis), inputs[1].begin(), inputs[1].end()); }
  void operator()(const op::NonZero& /*op*/) { y = {Size::of(output, 0)}; }
  void operator()(const op::SuppressBoxes& /*op*/) { y = {Size::of(output, 0), 3}; }
  void operator()(const op::Recurrent& /*op*/) { y = {is_first_output ? y[0] : 1, y[1], now[2]}; }

  void operator()(const op::Pool& op) {
    for (int i = 0; i < 2; ++i) {
      Size& side = y[2 + i];
      side = op.bins > 0 ? op.bins
             : op.pad_rule != op::PadRule::kStated
                 ? quotient_up(side, op.strides[i])
                 : window_count(side, op.pads[i], op.pads_at_end()[i], op.kernel[i], op.strides[i], op.round_up);
    }
  }

  void operator()(const op::Reduce& op) {
    for (auto axis = op.axes.rbegin(); axis != op.axes.rend(); ++axis) {
      y[*axis] = 1;
      if (!op.keep_axes) y.erase(y.begin() + *axis);
    }
  }

  void operator()(const op::Concat& op) {
    for (const Sizes& part : inputs.subspan(1)) y[op.axis] = y[op.axis] + part[op.axis];
  }

  // The others keep x's sizes, or have theirs declared.
  void operator()(const auto& /*op*/) {}

  std::span<const Sizes> inputs;
  const Shape& weights;
  ValueId output;
  bool is_first_output;
  const Shape& now;
  Sizes y;
};

}  // namespace

ValueId Net::add_input(std::string name, const Shape& shape, const Shape& declared) {
  const ValueId value = graph.add_input(std::move(name), shape);
  Sizes own;
  for (Index axis = 0; axis < std::ssize(shape); ++axis) {
    own.push_back(declared[axis] == 0 ? Size::of(value, axis) : shape[axis]);
    if (declared[axis] != 0) graph.inputs.back().fixed_axes.push_back(axis);
  }
  declare(value, own);
  return value;
}

Sizes Net::sizes(ValueId value) {
  catch_up();
  const auto found = free_sizes_.find(value);
  return found != free_sizes_.end() ? found->second : Sizes(graph.shape(value).begin(), graph.shape(value).end());
}

void Net::declare(ValueId value, const Sizes& sizes) {
  constexpr std::size_t kLongest = 200;  // Past that, a size is better read from the value itself.
  free_sizes_.erase(value);
  if (are_fixed(sizes)) return;
  Sizes& kept = free_sizes_[value];
  for (const Size& size : sizes)
    kept.push_back(size.tokens().size() > kLongest ? Size::of(value, std::ssize(kept)) : size.as_length());
}

const Tensor* Net::constant(ValueId value) {
  catch_up();
  return graph.constant(value);
}

bool Net::fold(const Node& node) {
  // Large constants are mostly weights. They can wait for fold_constants, which frees each after its last use.
  constexpr Index kFewValues = 1 << 10;
  constexpr Index kMostValues = 1 << 22;
  constexpr Index kMostInAll = 1 << 26;
  const Index count = element_count(graph.shape(node.outputs[0]));
  if (epilogue_of(node.op) != nullptr || count > (values_folded_ < kMostInAll ? kMostValues : kFewValues)) return false;
  std::vector<Tensor> arguments;
  for (const ValueId input : node.inputs) {
    const bool is_shape = reads_shape_only(node.op, std::ssize(arguments));
    if (is_shape ? free_sizes_.contains(input) : graph.constant(input) == nullptr) return false;
    arguments.push_back(is_shape ? Tensor::shape_only(graph.shape(input)) : *graph.constant(input));
  }
  values_folded_ += count;
  const std::vector<Tensor> results = reference::evaluate(node.op, arguments);
  for (std::size_t i = 0; i < results.size(); ++i) graph.values[node.outputs[i]] = {results[i].shape(), results[i]};
  return true;
}

void Net::catch_up() {
  for (Node& node : std::span(graph.nodes).subspan(std::exchange(nodes_seen_, graph.nodes.size()))) {
    if (fold(node)) node.outputs.clear();
    const auto is_settled = [&](ValueId input) {
      return graph.constant(input) != nullptr || unfolded_.contains(input);
    };
    if (std::ranges::all_of(node.inputs, is_settled)) unfolded_.insert(node.outputs.begin(), node.outputs.end());
    const auto is_free = [&](ValueId input) { return free_sizes_.contains(input); };
    if (!has_counted_outputs(node.op) && std::ranges::none_of(node.inputs, is_free)) continue;
    const std::vector<Sizes> inputs = map_each(node.inputs, [&](ValueId input) { return sizes(input); });
    const Shape& weights = graph.shape(node.inputs[node.inputs.size() > kWeightsInput ? kWeightsInput : 0]);
    for (const ValueId output : node.outputs) {
      SizeRules rules{inputs, weights, output, output == node.outputs[0], graph.shape(output), inputs[0]};
      std::visit(rules, node.op);
      declare(output, rules.y);
    }
  }
}

Index Net::add_symbol(const Size& size) {
  symbol_steps_ += std::ssize(size.tokens());
  require(symbol_steps_ <= kMaxEntries, "the model's sizes take more than {} steps in all", kMaxEntries);
  symbols_.push_back(size);
  return std::ssize(symbols_) - 1;
}

Formula Net::formula_of(const Size& size, std::vector<ValueId>& inputs) {
  Formula formula{size.tokens()};
  for (Token& token : formula.tokens) {
    if (token.kind != Arithmetic::kSize) continue;
    const ValueId source = token.integer;
    token.integer = std::ranges::find(inputs, source) - inputs.begin();
    if (token.integer == std::ssize(inputs)) inputs.push_back(source);
  }
  return formula;
}

double Net::present_value(const Size& size) const {
  std::vector<ValueId> sources;
  const Formula formula = formula_of(size, sources);
  return formula.value(graph.shapes(sources));
}

}  // namespace netc::onnx_import
