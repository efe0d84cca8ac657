#include <algorithm>
#include <numbers>

#include "graph/builder.h"
#include "onnx/mapping.h"

namespace netc::onnx {
namespace {

Wire scaled(Wire x, float factor) { return factor == 1 ? x : x * factor; }

Wire apply(const Step& step, Wire x, Wire y) {
  const float alpha = step.alpha;
  switch (step.function) {
    case Function::kLinear:
      return step.beta == 0 ? scaled(x, alpha) : scaled(x, alpha) + step.beta;
    case Function::kRelu:
      return alpha == 0 ? call("Relu", {x}) : call("LeakyRelu", {x}, {{"alpha", alpha}});
    case Function::kClip:  // Where the bounds cross, ONNX gives the upper one and Caffe the lower.
      return call("Clip", {x, Term(alpha).like(x), Term(std::max(alpha, step.beta)).like(x)});
    case Function::kAbs:
      return call("Abs", {x});
    case Function::kSigmoid:
      return call("Sigmoid", {x});
    case Function::kTanh:
      return call("Tanh", {x});
    case Function::kElu:
      return call("Elu", {x}, {{"alpha", alpha}});
    case Function::kSwish:
      return x * call("Sigmoid", {scaled(x, alpha)});
    case Function::kSoftplus:
      return call("Softplus", {x});
    case Function::kExp:
      return call("Exp", {x});
    case Function::kLog:
      return call("Log", {x});
    case Function::kPow:
      return alpha == 2 ? x * x : alpha == 0.5F ? call("Sqrt", {x}) : binary("Pow", x, alpha);
    case Function::kErf:
      return call("Erf", {x});
    case Function::kGelu: {
      const Wire twice = x * (call("Erf", {x / std::numbers::sqrt2}) + 1);
      return twice * 0.5;
    }
    case Function::kMish:
      return x * call("Tanh", {call("Softplus", {x})});
    case Function::kSin:
      return call("Sin", {x});
    case Function::kCos:
      return call("Cos", {x});
    case Function::kHardSwish:
      return x * call("HardSigmoid", {x}, {{"alpha", alpha}, {"beta", step.beta}});
    case Function::kFloor:
      return call("Floor", {x});
    case Function::kRound:
      return call("Round", {x});
    case Function::kThreshold:
      return to_floats(greater(x, alpha));
    case Function::kAdd:
      return alpha == -1 ? x - y : x + scaled(y, alpha);
    case Function::kMul:
      return x * y;
    case Function::kDiv:
      return x / y;
    case Function::kMax:
      return maximum(x, y);
    case Function::kPrelu:
      return call("PRelu", {x, y});
    case Function::kEqual:
      return to_floats(binary("Equal", x, y));
    case Function::kGate:
      return where(greater(y, 0.0F), x, scaled(x, alpha));
    case Function::kMin:
      return minimum(x, y);
    case Function::kGreater:
      return to_floats(greater(x, y));
    case Function::kMask:
      return where(call("Not", {binary("Equal", y, 0.0F)}), x, 0.0F);
    case Function::kRemainder:
      return call("Mod", {x, y}, {{"fmod", 1}});
    case Function::kPower:
      return binary("Pow", x, y);
  }
  return x;
}

// ONNX lines operands up from the last axis.
Wire aligned(const Step& step, ValueId operand, Index rank, Mapping& m) {
  Shape shape = m.graph.shape(operand);
  const Index own_rank = std::ssize(shape);
  const Tensor* constant = m.graph.constant(operand);
  if (own_rank == 0) return m.wire(operand);
  if (constant == nullptr) return unsqueeze(m.wire(operand), axis_range(own_rank, rank - step.axis));
  shape.resize(rank - step.axis, 1);
  return m.network.constant(constant->reshaped(shape));
}

struct Link {
  Step step;
  ValueId operand = -1;
  std::optional<ValueId> shift;  // Set if this also stands for the addition after a per-channel factor.
};

bool is_per_channel(const Graph& graph, const Link& link, Function function, const Shape& image) {
  return link.step.function == function && (function != Function::kAdd || link.step.alpha == 1) && image.size() == 4 &&
         link.step.axis == 1 && graph.constant(link.operand) != nullptr && graph.shape(link.operand) == Shape{image[1]};
}

std::vector<Link> links_of(const Steps& steps, const Node& node, const Graph& graph) {
  const Shape& shape = graph.shape(node.outputs[0]);
  std::vector<Link> links;
  auto operand = node.inputs.end() - operand_count(steps);
  for (const Step& step : steps) {
    const Link link{step, step.has_operand() ? *operand++ : -1};
    if (!links.empty() && !links.back().shift && is_per_channel(graph, links.back(), Function::kMul, shape) &&
        is_per_channel(graph, link, Function::kAdd, shape)) {
      links.back().shift = link.operand;
    } else {
      links.push_back(link);
    }
  }
  return links;
}

// Engines have one fast kernel for this, where a Mul and an Add would cost them two passes and a change of layout.
Wire batch_normalization(Wire x, const Link& link, Mapping& m) {
  constexpr float kEpsilon = 0x1p-16F;  // Large enough for every engine, and exact beside 1.
  const auto repeated = [&](float value) {
    return m.network.constant(Tensor::filled(m.graph.shape(link.operand), value));
  };
  return call("BatchNormalization", {x, m.wire(link.operand), m.wire(*link.shift), repeated(0), repeated(1 - kEpsilon)},
              {{"epsilon", kEpsilon}});
}

// The layers that were folded come first among a node's, so the links are matched with the layers from the end.
Wire map_steps(Wire x, const Steps& steps, bool is_epilogue, const Node& node, Mapping& m) {
  const std::vector<Link> links = links_of(steps, node, m.graph);
  const Index rank = std::ssize(m.graph.shape(node.outputs[0]));
  for (Index i = 0; i < std::ssize(links); ++i) {
    const Link& link = links[i];
    if (i > 0 || is_epilogue) m.work_for(node, std::max<Index>(std::ssize(node.layers) - std::ssize(links) + i, 0));
    x = m.named(link.shift
                    ? batch_normalization(x, link, m)
                    : apply(link.step, x, link.operand < 0 ? Wire{} : aligned(link.step, link.operand, rank, m)));
  }
  return x;
}

}  // namespace

Wire map_epilogue(Wire product, const Node& node, Mapping& m) {
  return map_steps(product, *epilogue_of(node.op), true, node, m);
}

Wires map(const op::Elementwise& op, const Node& node, Mapping& m) {
  return {map_steps(m.input(node), op.steps, false, node, m)};
}

}  // namespace netc::onnx
