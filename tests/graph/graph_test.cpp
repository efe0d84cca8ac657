#include "graph/graph.h"

#include <algorithm>

#include "graph/uses.h"
#include "support/catch.h"

namespace netc::test {
namespace {

Graph pool_then_product() {
  Graph graph;
  graph.layers = {{"pool", "Pooling"}, {"fc", "InnerProduct"}};
  const ValueId x = graph.add_input("data", {1, 2, 8, 8});
  const ValueId pooled = graph.add_node(op::Pool{.kernel = {3, 3}, .strides = {2, 2}, .pads = {0, 0}}, {x}, {0});
  const ValueId weights = graph.add_constant(Tensor::filled({32, 5}, 1));
  const ValueId bias = graph.add_constant(Tensor::filled({5}, 0));
  graph.outputs = {{"fc", graph.add_node(op::MatMul{}, {pooled, weights, bias}, {1})}};
  return graph;
}

TEST_CASE("resizing the inputs carries through to the outputs, or names the layer that cannot follow") {
  Graph graph = pool_then_product();
  resize_inputs(graph, std::vector<Shape>{{3, 2, 9, 9}});
  CHECK(graph.shape(graph.outputs[0].value) == Shape{3, 5});
  CHECK_THAT(error_of([&] { resize_inputs(graph, std::vector<Shape>{{1, 2, 12, 8}}); }), mentions("layer 'fc'"));
  CHECK_THAT(error_of([&] { resize_inputs(graph, std::vector<Shape>{{2, 8, 8}}); }), mentions("4 axes"));
}

TEST_CASE("a formula computes each of its parts once") {
  const std::vector<Shape> inputs{{3}};
  std::vector<Token> tokens{{Arithmetic::kSize}};
  for (int doubling = 0; doubling < 20; ++doubling) {
    std::ranges::copy(std::vector(tokens), std::back_inserter(tokens));
    tokens.push_back({Arithmetic::kAdd});
    tokens = without_repeats(tokens);
  }
  CHECK(tokens.size() == 41);
  CHECK(Formula{tokens}.size(inputs) == 3 << 20);
  tokens[1].integer = 2;
  CHECK_THAT(error_of([&] { Formula{tokens}.value(inputs); }), mentions("a step that it lacks"));
}

TEST_CASE("removing what is unused leaves the outputs' ancestors") {
  Graph graph = pool_then_product();
  graph.outputs = {{"pool", graph.nodes[0].outputs[0]}};
  remove_unused(graph);
  verify(graph);
  CHECK(graph.nodes.size() == 1);
  CHECK(graph.values.size() == 2);
}

TEST_CASE("the verifier refuses nodes out of order, unknown values and wrong shapes") {
  Graph graph = pool_then_product();
  SECTION("order") { std::swap(graph.nodes[0], graph.nodes[1]); }
  SECTION("range") { graph.nodes[1].inputs[1] = 99; }
  SECTION("shape") { graph.values[graph.outputs[0].value].shape = {1, 6}; }
  CHECK_THAT(error_of([&] { verify(graph); }), mentions("malformed"));
}

}  // namespace
}  // namespace netc::test
