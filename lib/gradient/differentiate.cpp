#include "gradient/differentiate.h"

#include <algorithm>

#include "gradient/rules.h"

namespace netc {
namespace {

using gradient::Backward;
using gradient::Tape;

void list_layers_again(Graph& graph) {
  for (SourceLayer layer : std::vector(graph.layers)) {
    layer.name += " (backward)";
    graph.layers.push_back(std::move(layer));
  }
}

// Whether the operator has none of the attributes that the rules pass over.
template <class Op>
bool suits_rules(const Op& op) {
  if constexpr (std::is_same_v<Op, op::Pool>) {
    if (!op.counts_pads) return false;
  }
  if constexpr (requires { op.end_pads; }) return op.end_pads.empty() && op.pad_rule == op::PadRule::kStated;
  if constexpr (std::is_same_v<Op, op::Pad>) return op.formulas.empty();
  if constexpr (std::is_same_v<Op, op::Reduce>) return op.method != op::Reduction::kMax;
  return true;
}

void apply_rule(Backward& back) {
  std::visit(
      [&](const auto& op) {
        if constexpr (requires { gradient::rule(back, op); }) {
          if (suits_rules(op)) return gradient::rule(back, op);
        }
        back.refuse();
      },
      back.forward().op);
}

}  // namespace

Values differentiate(Graph& graph, std::span<const Seed> seeds, std::span<const ValueId> wanted) {
  Tape tape(graph, wanted);
  list_layers_again(graph);
  for (const Seed& seed : seeds) tape.give(seed.value, seed.gradient);
  for (Index position = std::ssize(tape.nodes()) - 1; position >= 0; --position) {
    const Node& node = tape.nodes()[position];
    if (std::ranges::none_of(node.outputs, [&](ValueId output) { return tape.has_gradient(output); })) continue;
    Backward back(graph, tape, position);
    within(graph.locate(node), [&] { apply_rule(back); });
  }

  Values gradients;
  for (const ValueId value : wanted) {
    const Index reader = tape.first_reader(value);
    Builder build(graph, reader == kNoNode ? std::vector<LayerId>() : tape.backward_layers(reader));
    gradients.push_back(tape.whole_gradient(build, value));
  }
  return gradients;
}

}  // namespace netc
