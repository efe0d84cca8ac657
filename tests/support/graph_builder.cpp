#include "support/graph_builder.h"

#include <cmath>

namespace netc::test {
namespace {

Shape joined(Shape front, const Shape& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

}  // namespace

ValueId GraphBuilder::input(Shape shape) {
  return graph.add_input(fmt::format("in{}", graph.inputs.size()), std::move(shape));
}

ValueId GraphBuilder::product_weights(Shape shape, Index terms) {
  const float bound = std::sqrt(3 / static_cast<float>(terms));
  return weights(std::move(shape), -bound, bound);
}

void GraphBuilder::output(ValueId value) {
  graph.outputs.push_back({fmt::format("out{}", graph.outputs.size()), value});
}

ValueId GraphBuilder::add(Operator op, std::vector<ValueId> inputs) {
  const LayerId layer = std::ssize(graph.layers);
  const std::string type(operator_name(op));
  graph.layers.push_back({.name = fmt::format("{}{}", type, layer), .type = type, .parameters = "{}"});
  return graph.add_node(std::move(op), std::move(inputs), {layer});
}

ValueId GraphBuilder::conv(ValueId x, Index outputs, const Shape& kernel, const op::Filter& filter) {
  const Index depth = channels(x) / filter.groups;
  const ValueId kernels = product_weights(joined({outputs, depth}, kernel), depth * element_count(kernel));
  return add(op::Conv{filter}, {x, kernels, weights({outputs})});
}

ValueId GraphBuilder::conv_transpose(ValueId x, Index outputs, const Shape& kernel, const op::Filter& filter) {
  const ValueId kernels = product_weights(joined({channels(x), outputs / filter.groups}, kernel),
                                          channels(x) / filter.groups * element_count(kernel));
  return add(op::ConvTranspose{filter}, {x, kernels, weights({outputs})});
}

ValueId GraphBuilder::inner_product(ValueId x, Index outputs, Index axis) {
  const Index depth = element_count(graph.shape(x), axis, std::ssize(graph.shape(x)));
  const ValueId matrix = build.transpose(product_weights({outputs, depth}, depth), {1, 0});
  return add(op::MatMul{.axis = axis}, {x, matrix, weights({outputs})});
}

ValueId GraphBuilder::batch_norm(ValueId x) {
  const ValueId mean = weights({channels(x)});
  const op::Elementwise root{{{Function::kLinear, 1, 1e-5F}, {Function::kPow, 0.5F}}};
  const ValueId deviation = graph.add_node(root, {weights({channels(x)}, 0.5F, 2)});
  const Steps steps = {{.function = Function::kAdd, .alpha = -1, .axis = 1}, {.function = Function::kDiv, .axis = 1}};
  return add(op::Elementwise{steps}, {x, mean, deviation});
}

ValueId GraphBuilder::scale(ValueId x, Index axis) {
  const Shape shape = {graph.shape(x)[axis]};
  const Steps steps = {{.function = Function::kMul, .axis = axis},
                       {.function = Function::kAdd, .alpha = 1, .axis = axis}};
  return add(op::Elementwise{steps}, {x, weights(shape, -1.5F, 1.5F), weights(shape)});
}

}  // namespace netc::test
