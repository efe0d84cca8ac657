#include "passes/fuse.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reference/evaluate.h"
#include "support/catch.h"
#include "support/graph_builder.h"
#include "support/random_graph.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

// Such as "Conv(add relu) 0 2 3": the operator, its steps, and the layers that it stands for.
std::string outline(const Node& node) {
  const auto* chain = std::get_if<op::Elementwise>(&node.op);
  std::vector<std::string_view> functions;
  if (const Steps* steps = chain != nullptr ? &chain->steps : epilogue_of(node.op)) {
    for (const Step& step : *steps) functions.push_back(names(step.function)[static_cast<int>(step.function)]);
  }
  return fmt::format("{}({}) {}", operator_name(node.op), fmt::join(functions, " "), fmt::join(node.layers, " "));
}

// Fuses a copy, and checks both its nodes and its results. The original runs again, to show that no weight changed.
FusionReport check_fuses_to(const GraphBuilder& net, const std::vector<std::string>& expected) {
  const std::vector<Tensor> inputs = random_inputs(net.graph, 1);
  const std::vector<Tensor> before = reference::run(net.graph, inputs);
  Graph graph = net.graph;
  const FusionReport report = fuse(graph);
  verify(graph);
  std::vector<std::string> outlines(graph.nodes.size());
  std::ranges::transform(graph.nodes, outlines.begin(), outline);
  CHECK(outlines == expected);
  check_close(reference::run(graph, inputs), before, 1e-5F);
  check_close(reference::run(net.graph, inputs), before, 0);
  return report;
}

struct Net : GraphBuilder {
  ValueId x = input({2, 4, 4, 4});
};

TEST_CASE_METHOD(Net, "a residual unit becomes one node, and the report counts its parts") {
  const ValueId normalized = scale(batch_norm(conv(x)));
  output(step(relu(sum(x, normalized), 0.1F), {Function::kLinear, 1}));
  const FusionReport report = check_fuses_to(*this, {"Conv(add relu) 0 1 2 3 4"});
  CHECK(Shape{report.nodes_before, report.nodes_after, report.folded_into_weights, report.residuals, report.activations,
              report.merged, report.identities} == Shape{6, 1, 2, 1, 1, 0, 1});
}

TEST_CASE_METHOD(Net, "BatchNorm is not folded across a ReLU") {
  output(scale(batch_norm(relu(conv(x)))));
  check_fuses_to(*this, {"Conv(relu) 0 1", "Elementwise(mul add) 2 3"});
}

TEST_CASE_METHOD(Net, "a blob that was asked for keeps its own value") {
  const ValueId normalized = batch_norm(conv(x));
  output(normalized);
  output(relu(normalized));
  check_fuses_to(*this, {"Conv() 0 1", "Elementwise(relu) 2"});
}

TEST_CASE_METHOD(Net, "a blob with a second reader stays") {
  const ValueId y = conv(x);
  const ValueId scaled = scale(y);
  output(sum(scaled, y));
  check_fuses_to(*this, {"Conv() 0", "Elementwise(mul add add) 1 2"});
}

TEST_CASE_METHOD(Net, "a blob that is added to itself stays") {
  const ValueId y = conv(x);
  output(sum(y, y));
  check_fuses_to(*this, {"Conv() 0", "Elementwise(add) 1"});
}

TEST_CASE_METHOD(Net, "a scale follows the output channel within each group of a deconvolution") {
  output(scale(batch_norm(conv_transpose(x, 6, {2, 2}, {{2, 2}, {0, 0}, {1, 1}, 2}))));
  check_fuses_to(*this, {"ConvTranspose() 0 1 2"});
}

TEST_CASE_METHOD(Net, "a scale along another axis than the channels stays out of the weights") {
  output(scale(conv(x), 2));
  output(batch_norm(inner_product(x, 4, 2)));
  output(scale(inner_product(x, 4, 2), 2));
  output(scale(scale(x, 1), 3));
  check_fuses_to(*this, {"Conv() 0", "Elementwise(mul add) 1", "MatMul() 2", "Elementwise(mul add) 3", "MatMul() 4 5",
                         "Elementwise(mul add mul add) 6 7"});
}

TEST_CASE_METHOD(Net, "folding into one of two layers that share weights leaves the other alone") {
  output(batch_norm(conv(x)));
  const Node first = graph.nodes[0];
  output(add(first.op, first.inputs));
  output(scale(add(first.op, first.inputs)));
  check_fuses_to(*this, {"Conv() 0 1", "Conv() 2", "Conv() 3 4"});
}

TEST_CASE_METHOD(Net, "only a plain sum is a residual") {
  const auto [join, name] = GENERATE(table<Step, std::string>({
      {{Function::kMul}, "mul"},
      {{Function::kMax}, "max"},
      {{Function::kAdd, -1}, "add"},
      {{.function = Function::kAdd, .alpha = 1, .broadcast = true}, "add"},
  }));
  output(relu(step(conv(x), join, x)));
  check_fuses_to(*this, {"Conv() 0", "Elementwise(" + name + " relu) 1 2"});
}

TEST_CASE_METHOD(Net, "a convolution moves after a residual that is computed later") {
  const ValueId y = conv(x);
  output(sum(y, add(op::Softmax{}, {x})));
  check_fuses_to(*this, {"Softmax() 1", "Conv(add) 0 2"});
}

TEST_CASE_METHOD(Net, "a sum after an activation is no residual") {
  output(sum(relu(conv(x)), x));
  check_fuses_to(*this, {"Conv(relu) 0 1", "Elementwise(add) 2"});
}

TEST_CASE_METHOD(Net, "a layer that is only partly absorbed is named by both nodes") {
  const Steps weighted_sum = {{Function::kLinear, 2}, {Function::kAdd, 1}, {Function::kAdd, -1}};
  output(add(op::Elementwise{weighted_sum}, {conv(x), x, x}));
  check_fuses_to(*this, {"Conv(add) 0 1", "Elementwise(add) 1"});
}

TEST_CASE_METHOD(Net, "a division by zero stays a division") {
  const ValueId divisors = graph.add_constant(Tensor({4}, {1, 0, 2, 3}));
  output(step(conv(x), {.function = Function::kDiv, .axis = 1}, divisors));
  check_fuses_to(*this, {"Conv() 0", "Elementwise(div) 1"});
}

TEST_CASE_METHOD(Net, "weights that come with the input are not folded into") {
  const ValueId kernels = input({4, 4, 1, 1});
  output(relu(scale(add(op::Conv{{{1, 1}, {0, 0}, {1, 1}}}, {x, kernels, weights({4})}))));
  check_fuses_to(*this, {"Conv() 0", "Elementwise(mul add relu) 1 2"});
}

TEST_CASE_METHOD(Net, "an output of identities alone is the input itself") {
  output(add(op::Reshape{1, 2, {0, -1}}, {add(op::Concat{}, {add(op::Transpose{{0, 1, 2, 3}}, {x})})}));
  check_fuses_to(*this, {});
}

TEST_CASE_METHOD(Net, "ten thousand layers fuse into one node") {
  ValueId y = conv(x);
  for (int i = 0; i < 10'000; ++i) y = i < 5'000 ? step(y, {Function::kLinear, -1}) : relu(y);
  output(y);
  fuse(graph);
  REQUIRE(graph.nodes.size() == 1);
  CHECK(graph.nodes[0].layers.size() == 10'001);
}

}  // namespace
}  // namespace netc::test
