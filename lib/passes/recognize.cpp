#include "passes/recognize.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "graph/uses.h"

namespace netc {
namespace {

// Exporters write their constants to a few digits.
bool is_about(float value, float wanted) { return std::abs(value - wanted) <= 2e-6F * std::abs(wanted); }

Step after(const Step& first, const Step& second) {
  const float scale = first.alpha * second.alpha;
  return {Function::kLinear, std::abs(scale - 1) < 2e-7F ? 1 : scale, first.beta * second.alpha + second.beta};
}

// The steps of x * outer(gates(inner(x))), where those two are linear. Nothing if it is no known activation.
std::optional<Steps> gated_activation(const Step& inner, const Steps& gates, const Step& outer) {
  const auto scaled = [&](Step activation, float scale) { return Steps{activation, {Function::kLinear, scale}}; };
  const Step& gate = gates[0];
  if (gates.size() == 2) {
    const bool is_mish = gate.function == Function::kSoftplus && gates[1].function == Function::kTanh &&
                         inner.alpha == 1 && inner.beta == 0 && outer.beta == 0;
    return is_mish ? std::optional(scaled({Function::kMish}, outer.alpha)) : std::nullopt;
  }
  if (gate.function == Function::kSigmoid && inner.beta == 0 && outer.beta == 0)
    return scaled({Function::kSwish, inner.alpha}, outer.alpha);
  if (gate.function == Function::kClip && gate.alpha == 0 && std::isnormal(gate.beta) && gate.beta > 0 &&
      outer.beta == 0)
    return scaled({Function::kHardSwish, inner.alpha / gate.beta, inner.beta / gate.beta}, outer.alpha * gate.beta);
  if (gate.function == Function::kErf && is_about(inner.alpha, std::numbers::sqrt2_v<float> / 2) && inner.beta == 0 &&
      outer.beta == outer.alpha)
    return scaled({Function::kGelu}, 2 * outer.alpha);
  return {};
}

class Recognizer {
 public:
  explicit Recognizer(Graph& graph) : graph_(graph), uses_(find_uses(graph)) {}

  // A replacement reads only earlier values, and leaves the nodes that it spans to fall out of use.
  void replace_patterns() {
    for (Node& node : graph_.nodes) {
      const Step* step = only_step(&node);
      const bool has_operand = step != nullptr && step->has_operand();
      if (has_operand && step->function == Function::kMul && !activation(node, 0)) activation(node, 1);
      if (has_operand && only_step(&node) == step && step->function == Function::kDiv) standardization(node);
      if (auto* conv = std::get_if<op::Conv>(&node.op)) take_zeros(node, *conv);
      if (auto* pool = std::get_if<op::Pool>(&node.op)) take_zeros(node, *pool);
    }
  }

  // A linear step goes into one that ends the node before it.
  void join_linear_steps() {
    for (Node& node : graph_.nodes) {
      const Step* step = only_step(&node);
      const Uses& input = uses_[node.inputs[0]];
      if (step == nullptr || step->function != Function::kLinear || input.writer == kNoNode ||
          input.sole_reader() == kNoNode)
        continue;
      Node& first = graph_.nodes[input.writer];
      auto* chain = std::get_if<op::Elementwise>(&first.op);
      if (chain == nullptr || chain->steps.empty() || chain->steps.back().function != Function::kLinear) continue;
      const Step both = after(chain->steps.back(), *step);
      if (!std::isnormal(both.alpha) || !std::isfinite(both.beta)) continue;
      chain->steps.back() = both;
      spanned_ = first.layers;
      replace(node, first.op, first.inputs);
    }
  }

 private:
  static const Step* only_step(const Node* node) {
    const auto* chain = node == nullptr ? nullptr : std::get_if<op::Elementwise>(&node->op);
    return chain != nullptr && chain->steps.size() == 1 ? chain->steps.data() : nullptr;
  }

  // The node that writes the value, or null. It counts as a part of the pattern.
  const Node* span(ValueId value) {
    if (uses_[value].writer == kNoNode) return nullptr;
    const Node& writer = graph_.nodes[uses_[value].writer];
    spanned_.insert(spanned_.begin(), writer.layers.begin(), writer.layers.end());
    return &writer;
  }

  // If that node is one step of this function, moves `value` to its input.
  const Node* undo(ValueId& value, Function function) {
    const Step* step = uses_[value].writer == kNoNode ? nullptr : only_step(&graph_.nodes[uses_[value].writer]);
    if (step == nullptr || step->function != function) return nullptr;
    const Node* writer = span(value);
    value = writer->inputs[0];
    return writer;
  }

  void replace(Node& node, Operator op, std::vector<ValueId> inputs) {
    node.op = std::move(op);
    node.inputs = std::move(inputs);
    node.layers.insert(node.layers.begin(), spanned_.begin(), spanned_.end());
  }

  // The steps that lead from x to the value, if they are a known gate.
  std::optional<Steps> gate_of(ValueId x, ValueId value) {
    constexpr int kLongest = 6;
    Step inner{Function::kLinear, 1};
    Step outer = inner;
    Steps gates;
    for (int length = 0; value != x; ++length) {
      const Node* writer = span(value);
      const Step* step = only_step(writer);
      if (step == nullptr || step->has_operand() || length == kLongest) return {};
      if (step->function == Function::kLinear) {
        Step& side = gates.empty() ? outer : inner;
        side = after(*step, side);
      } else {
        if (inner.alpha != 1 || inner.beta != 0) return {};
        gates.insert(gates.begin(), *step);
      }
      value = writer->inputs[0];
    }
    return gates.empty() || gates.size() > 2 ? std::nullopt : gated_activation(inner, gates, outer);
  }

  // The input `side` of the product is x, or a multiple of it.
  bool activation(Node& product, int side) {
    spanned_.clear();
    ValueId x = product.inputs[side];
    std::optional<Steps> steps = gate_of(x, product.inputs[1 - side]);
    if (!steps) {
      spanned_.clear();
      const Step* scale = only_step(undo(x, Function::kLinear));
      if (scale == nullptr || scale->beta != 0 || !(steps = gate_of(x, product.inputs[1 - side]))) return false;
      steps->back() = after(steps->back(), *scale);
    }
    replace(product, op::Elementwise{*steps}, {x});
    return true;
  }

  // The axes over which the value is a mean. It becomes that mean's input.
  Shape undo_mean(ValueId& value) {
    const Node* writer = span(value);
    const auto* mean = writer == nullptr ? nullptr : std::get_if<op::Reduce>(&writer->op);
    if (mean == nullptr || mean->method != op::Reduction::kMean || !mean->keep_axes) return {};
    value = writer->inputs[0];
    return mean->axes;
  }

  // The same for a value less its mean.
  Shape undo_centring(ValueId& value) {
    const Node* difference = undo(value, Function::kAdd);
    if (difference == nullptr || only_step(difference)->alpha != -1) return {};
    ValueId source = difference->inputs[1];
    const Shape axes = undo_mean(source);
    return source == value ? axes : Shape();
  }

  void standardization(Node& quotient) {
    spanned_.clear();
    ValueId x = quotient.inputs[0];
    ValueId other = quotient.inputs[1];
    const Step* root = only_step(undo(other, Function::kPow));
    const Step* shift = only_step(undo(other, Function::kLinear));
    if (root == nullptr || root->alpha != 0.5F || shift == nullptr || shift->alpha != 1) return;
    const Shape axes = undo_mean(other);
    const Step* power = only_step(undo(other, Function::kPow));
    const Node* product = power != nullptr ? nullptr : undo(other, Function::kMul);
    if (power != nullptr ? power->alpha != 2 : product == nullptr || product->inputs[1] != other) return;
    if (axes.empty() || axes.back() - axes[0] >= std::ssize(axes) || undo_centring(other) != axes ||
        undo_centring(x) != axes || other != x)
      return;
    replace(quotient, op::Standardize{axes[0], std::ssize(axes), shift->beta}, {x});
  }

  template <class Window>
  void take_zeros(Node& node, Window& window) {
    const Index writer = uses_[node.inputs[0]].writer;
    const auto* pad = writer == kNoNode ? nullptr : std::get_if<op::Pad>(&graph_.nodes[writer].op);
    if (pad == nullptr || pad->mode != op::Padding::kConstant || pad->value != 0 || pad->axis != 0 ||
        graph_.nodes[writer].inputs.size() > 1 || window.pad_rule != op::PadRule::kStated ||
        pad->before.size() != window.pads.size() + 2 ||
        pad->before[0] + pad->before[1] + pad->after[0] + pad->after[1] > 0) {
      return;
    }
    Window padded = window;
    padded.end_pads = window.pads_at_end();
    for (std::size_t i = 0; i < window.pads.size(); ++i) {
      padded.pads[i] += pad->before[2 + i];
      padded.end_pads[i] += pad->after[2 + i];
      if constexpr (std::is_same_v<Window, op::Pool>) {
        if (window.method != op::Pooling::kAverage || window.round_up || !window.counts_pads ||
            std::max(padded.pads[i], padded.end_pads[i]) >= window.kernel[i])
          return;
      }
    }
    if (padded.end_pads == padded.pads) padded.end_pads.clear();
    window = padded;
    node.inputs[0] = graph_.nodes[writer].inputs[0];
    std::ranges::copy(graph_.nodes[writer].layers, std::back_inserter(node.layers));
  }

  Graph& graph_;
  std::vector<Uses> uses_;
  std::vector<LayerId> spanned_;
};

}  // namespace

void recognize_patterns(Graph& graph) {
  Recognizer(graph).replace_patterns();
  remove_unused(graph);
  Recognizer(graph).join_linear_steps();
  remove_unused(graph);
}

}  // namespace netc
