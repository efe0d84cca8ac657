#include "support/random_graph.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "graph/uses.h"
#include "support/graph_builder.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

// Every block takes an N x C x H x W value and gives one. None turns a small rounding error into a large one.
class RandomNet : GraphBuilder {
 public:
  using GraphBuilder::GraphBuilder;

  Graph draw() {
    constexpr std::array kBlocks = {&RandomNet::unit,      &RandomNet::unit,    &RandomNet::residual,
                                    &RandomNet::chain,     &RandomNet::pool,    &RandomNet::branches,
                                    &RandomNet::normalize, &RandomNet::excite,  &RandomNet::upsample,
                                    &RandomNet::shuffle,   &RandomNet::reorder, &RandomNet::split};
    graph.name = "random";
    ValueId x = input({pick(1, 3), one_of({1, 3, 4, 7, 18}), pick(5, 13), pick(5, 13)});
    for (Index blocks = pick(3, 7); blocks > 0; --blocks) x = tap((this->*kBlocks[pick(0, kBlocks.size() - 1)])(x));
    output(one_in(2) ? head(x) : x);
    remove_unused(graph);
    return std::move(graph);
  }

 private:
  Index shorter_side(ValueId x) const { return std::min(graph.shape(x)[2], graph.shape(x)[3]); }
  Index some_channels() { return one_of({1, 3, 6, 8, 16, 17, 24, 35}); }

  Index some_divisor(Index size) {
    Index divisor = pick(1, size);
    while (size % divisor != 0) ++divisor;
    return divisor;
  }

  // Sometimes gives the value a second use, which no rewrite may lose.
  ValueId tap(ValueId x) {
    if (one_in(12)) output(one_in(2) ? x : step(x, {Function::kAbs}));
    return x;
  }

  ValueId activation(ValueId x) {
    const std::vector<Steps> choices = {
        {{Function::kRelu, 0.1F}}, {{Function::kRelu}, {Function::kClip, -1, 0.6F}},
        {{Function::kSigmoid}},    {{Function::kAbs}, {Function::kLinear, 1, 1}, {Function::kLog}},
        {{Function::kTanh}},       {{Function::kTanh}, {Function::kExp}, {Function::kPow, -0.75F}},
        {{Function::kElu, 0.5F}},  {{Function::kSwish, 1.5F}},
        {{Function::kSoftplus}}};
    if (one_in(2)) return relu(x);
    if (one_in(4)) return step(x, {.function = Function::kPrelu, .axis = 1}, weights({channels(x)}));
    return add(op::Elementwise{choices[pick(0, std::ssize(choices) - 1)]}, {x});
  }

  ValueId affine(ValueId x) {
    if (one_in(2)) x = tap(batch_norm(x));
    if (one_in(2)) x = tap(scale(x));
    if (one_in(6)) x = step(x, one_in(2) ? Step{Function::kLinear, -0.5F, 0.25F} : Step{Function::kLinear, 1});
    if (one_in(8)) x = step(x, {Function::kMul}, weights({}, 0.5F, 2));
    return x;
  }

  ValueId chain(ValueId x) { return affine(tap(activation(affine(x)))); }

  ValueId same_size_conv(ValueId x, Index outputs) {
    const Shape kernel = one_in(4) ? Shape{one_of({1, 3, 5}), one_of({1, 5, 7})} : Shape(2, one_of({1, 3}));
    const Index dilation = one_in(5) ? 2 : 1;
    return affine(tap(conv(x, outputs, kernel,
                           {.strides = {1, 1},
                            .pads = {kernel[0] / 2 * dilation, kernel[1] / 2 * dilation},
                            .dilations = {dilation, dilation},
                            .groups = outputs == channels(x) && one_in(3) ? some_divisor(outputs) : 1})));
  }

  ValueId unit(ValueId x) {
    const Index groups = one_in(3) ? some_divisor(channels(x)) : 1;
    const Index outputs = groups == 1 ? some_channels() : groups * pick(1, 2);
    const Index side = std::min(one_of({1, 2, 3, 3, 5}), shorter_side(x));
    const Index stride = one_of({1, 1, 2});
    const Index pad = pick(0, side / 2);
    x = affine(tap(conv(x, outputs, {side, side}, {{stride, stride}, {pad, pad}, {1, 1}, groups})));
    return one_in(4) ? x : activation(x);
  }

  ValueId residual(ValueId x) {
    ValueId left = same_size_conv(x, channels(x));
    ValueId right = one_in(2) ? x : same_size_conv(x, channels(x));
    if (one_in(2)) std::swap(left, right);
    const std::array<Step, 3> others = {{{Function::kAdd, -0.5F}, {Function::kMax}, {Function::kMul}}};
    const ValueId joined = tap(one_in(4) ? step(left, others[pick(0, 2)], right) : sum(left, right));
    return one_in(4) ? joined : activation(joined);
  }

  ValueId pool(ValueId x) {
    const Index side = std::min(pick(2, 3), shorter_side(x));
    const Index stride = pick(1, side);
    const Index pad = pick(0, side / 2);
    return add(op::Pool{.method = one_in(2) ? op::Pooling::kMax : op::Pooling::kAverage,
                        .kernel = {side, side},
                        .strides = {stride, stride},
                        .pads = {pad, pad},
                        .round_up = !one_in(4)},
               {x});
  }

  ValueId branches(ValueId x) {
    std::vector<ValueId> parts;
    for (Index count = pick(1, 3); count > 0; --count) {
      parts.push_back(one_in(4) ? x : tap(activation(same_size_conv(x, some_channels()))));
    }
    return add(op::Concat{}, parts);
  }

  ValueId normalize(ValueId x) {
    if (one_in(3)) return add(op::Lrn{.size = one_of({3, 5}), .alpha = 0.5F, .k = 2}, {x});
    if (one_in(2)) return add(op::Softmax{.axis = one_of({1, 1, 3})}, {x});
    const ValueId squares = step(x, {Function::kPow, 2});
    const ValueId total = add(op::Reduce{op::Reduction::kMean, one_in(2) ? Shape{1} : Shape{1, 2, 3}}, {squares});
    const ValueId norm = add(op::Elementwise{{{Function::kLinear, 1, 1}, {Function::kPow, 0.5F}}}, {total});
    return step(x, {.function = Function::kDiv, .broadcast = true}, norm);
  }

  ValueId global_pool(ValueId x) {
    return add(op::Pool{.method = one_in(4) ? op::Pooling::kMax : op::Pooling::kAverage, .bins = 1}, {x});
  }

  ValueId excite(ValueId x) {
    const ValueId gates = step(inner_product(global_pool(x), channels(x)), {Function::kSigmoid});
    return step(x, {Function::kMul}, gates);
  }

  // Grows the value, and brings it back to the size of x.
  ValueId upsample(ValueId x) {
    if (one_in(3)) {
      const ValueId coarse = pool(x);
      return sum(x, add(op::Resize{.sampling = op::Sampling::kBilinear}, {coarse, x}));
    }
    ValueId larger = 0;
    if (one_in(4)) {
      const auto mode = one_in(2) ? op::Padding::kConstant : op::Padding::kEdge;
      larger = chain(add(op::Pad{2, {pick(1, 2), 1}, {pick(0, 2), 1}, mode, -1}, {x}));
    } else if (one_in(3)) {
      larger = add(op::Resize{.zoom = 2}, {x});
    } else {
      const Index groups = some_divisor(channels(x));
      const Index side = pick(1, 2) * 2;
      const op::Filter filter = {{2, 2}, {side / 4, side / 4}, {1, 1}, groups};
      larger = activation(affine(conv_transpose(x, groups * pick(1, 3), {side, side}, filter)));
    }
    return add(op::Crop{.before = {pick(0, 1), pick(0, 1)}}, {larger, x});
  }

  ValueId shuffle(ValueId x) {
    const ValueId grouped = add(op::Reshape{.axis = 1, .count = 1, .sizes = {some_divisor(channels(x)), -1}}, {x});
    const ValueId swapped = add(op::Transpose{{0, 2, 1, 3, 4}}, {grouped});
    return one_in(2) ? add(op::Reshape{}, {swapped, x}) : add(op::Reshape{1, 2, {-1}}, {swapped});
  }

  ValueId reorder(ValueId x) {
    if (one_in(3)) return add(op::Transpose{{0, 1, 3, 2}}, {x});
    if (one_in(2)) return add(op::TopK{.k = pick(1, channels(x))}, {x});
    std::vector<float> indices(some_channels());
    for (float& index : indices) index = static_cast<float>(pick(0, channels(x) - 1));
    return add(op::Gather{.axis = 1}, {x, graph.add_constant(Tensor({std::ssize(indices)}, indices))});
  }

  ValueId split(ValueId x) {
    const Index axis = one_of({1, 1, 2, 3});
    const Index size = graph.shape(x)[axis];
    if (size == 1) return x;
    add(op::Split{.axis = axis, .parts = 2, .points = {pick(1, size - 1)}}, {x});
    const std::vector<ValueId> parts = graph.nodes.back().outputs;
    return add(op::Concat{axis}, {chain(parts[1]), tap(parts[0])});
  }

  ValueId head(ValueId x) {
    if (one_in(3)) return add(op::Reshape{1, 3, {-1}}, {add(op::Transpose{{0, 2, 3, 1}}, {x})});
    x = global_pool(x);
    x = chain(tap(inner_product(x, some_channels())));
    return add(op::Softmax{}, {inner_product(x, 10)});
  }
};

}  // namespace

Graph random_graph(std::uint32_t seed) { return RandomNet(seed).draw(); }

std::uint32_t random_graph_count(std::uint32_t quick) {
  const char* count = std::getenv("NETC_RANDOM_GRAPHS");
  return count == nullptr ? quick : std::stoul(count);
}

std::vector<Tensor> random_inputs(const Graph& graph, std::uint32_t seed) {
  std::vector<Tensor> inputs;
  inputs.reserve(graph.inputs.size());
  for (const Port& input : graph.inputs) inputs.push_back(random_tensor(graph.shape(input.value), seed++));
  return inputs;
}

}  // namespace netc::test
