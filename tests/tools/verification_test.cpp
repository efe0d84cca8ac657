#include "verify/reference_check.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "cpu/backend.h"
#include "passes/fuse.h"
#include "runtime/runner.h"
#include "support/catch.h"
#include "support/graph_builder.h"
#include "support/random_graph.h"
#include "support/tensors.h"
#include "verify/comparison.h"

namespace netc::test {
namespace {

constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();

// The CPU, with one layer's kernel giving `factor` times what it should.
class Broken : public Backend {
 public:
  // A fault `in_chains` shows only while the layer's input is out of sight, as one in joined kernels would.
  Broken(std::string layer, float factor, bool in_chains = false, std::shared_ptr<Backend> cpu = make_cpu_backend(1))
      : cpu_(std::move(cpu)), layer_(std::move(layer)), factor_(factor), in_chains_(in_chains) {}

  std::string description(std::optional<int> /*threads*/) const override { return "broken"; }
  void adapt(Graph& graph) const override { cpu_->adapt(graph); }

  std::unique_ptr<Plan> plan(Graph graph, const Team& team) override {
    for (Node& node : std::exchange(graph.nodes, {})) {
      const bool is_hidden = std::ranges::count(graph.outputs, node.inputs[0], &Port::value) == 0;
      if (graph.locate(node).layer == layer_ && (is_hidden || !in_chains_)) {
        const ValueId result = std::exchange(node.outputs[0], graph.add_outputs_of(node.op, node.inputs)[0]);
        graph.nodes.push_back(node);
        node = {op::Elementwise{{{Function::kLinear, factor_}}}, {node.outputs[0]}, {result}, node.layers};
      }
      graph.nodes.push_back(std::move(node));
    }
    return cpu_->plan(std::move(graph), team);
  }

 private:
  std::shared_ptr<Backend> cpu_;
  std::string layer_;
  float factor_;
  bool in_chains_;
};

Agreement verify_on(const std::shared_ptr<Backend>& backend, const Graph& graph, const std::vector<Tensor>& inputs) {
  Graph fused = graph;
  fuse(fused);
  Runner runner(fused, backend);
  return verify_run(graph, true, {backend, inputs, runner.run(inputs)}, 1e-4);
}

// Conv0 and its ReLU, Elementwise1; and so on up to Conv8.
Graph five_convolutions() {
  GraphBuilder net;
  ValueId x = net.input({1, 4, 6, 6});
  for (int i = 0; i < 5; ++i) x = net.relu(net.conv(x));
  net.output(x);
  return net.graph;
}

TEST_CASE("Verifying names the layer whose kernel is broken, even if that shows only in the plan that really ran") {
  const Graph graph = five_convolutions();
  const bool in_chains = GENERATE(false, true);
  const int position = GENERATE(2, 4, 8);
  const std::string layer = fmt::format("Conv{}", position);
  CHECK_THAT(
      error_of([&] { verify_on(std::make_shared<Broken>(layer, 1.01F, in_chains), graph, random_inputs(graph, 1)); }),
      mentions(fmt::format("layer '{}': it is the first to differ from the reference: fused with Elementwise{}, "
                           "broken gives",
                           layer, position + 1)));
}

TEST_CASE("Verifying reports the largest error that is within the tolerance") {
  const Graph graph = five_convolutions();
  const Agreement agreement = verify_on(std::make_shared<Broken>("Conv8", 1.00005F), graph, random_inputs(graph, 1));
  CHECK(agreement.blobs == 5);
  CHECK(agreement.layer == "Conv8");
  CHECK(std::abs(agreement.largest_error - 5e-5) < 5e-6);
}

TEST_CASE("Verifying finds each fused value's twin in random nets") {
  const std::shared_ptr<Backend> cpu = make_cpu_backend(1);
  for (std::uint32_t seed = 1; seed <= 40; ++seed) {
    INFO("seed " << seed);
    const Graph graph = random_graph(seed);
    Graph fused = graph;
    fuse(fused);
    CHECK(verify_on(cpu, graph, random_inputs(graph, seed)).blobs >= std::ssize(fused.nodes));
  }
}

TEST_CASE("Verifying tells a near tie from a wrong choice") {
  GraphBuilder net;
  const ValueId a = net.step(net.input({1, 1}), {Function::kAbs});
  const ValueId best = net.add(op::TopK{}, {net.add(op::Concat{}, {a, net.input({1, 1})})});
  net.output(net.relu(net.graph.nodes.back().outputs[1]));
  net.output(best);
  const std::vector<Tensor> tie = {Tensor({1, 1}, {1}), Tensor({1, 1}, {1})};
  CHECK(verify_on(make_cpu_backend(1), net.graph, tie).notes.empty());
  CHECK_THAT(verify_on(std::make_shared<Broken>("Elementwise0", 1.00001F), net.graph, tie).notes.at(0),
             mentions("layer 'TopK2' meets a near tie"));
  CHECK_THAT(error_of([&] { verify_on(std::make_shared<Broken>("TopK2", 2), net.graph, tie); }),
             mentions("layer 'TopK2': it is the first"));
}

TEST_CASE("A tie in the plan that really ran excuses only a right choice, and only what follows from it") {
  GraphBuilder net;
  const ValueId one = net.step(net.add(op::Softmax{}, {net.input({1, 1})}), {Function::kAbs});
  net.add(op::TopK{}, {net.add(op::Concat{}, {one, net.input({1, 1})})});
  const std::vector<ValueId> best = net.graph.nodes.back().outputs;
  net.output(best[1]);
  net.output(best[0]);
  net.output(net.conv(net.conv(net.input({1, 4, 6, 6}))));
  std::vector<Tensor> inputs = random_inputs(net.graph, 1);
  inputs[1] = Tensor({1, 1}, {1});
  const auto tipping = std::make_shared<Broken>("Elementwise1", 1.00001F, true);
  CHECK_THAT(verify_on(tipping, net.graph, inputs).notes.at(0), mentions("layer 'TopK3' meets a near tie"));
  CHECK_THAT(error_of([&] { verify_on(std::make_shared<Broken>("TopK3", 2, true), net.graph, inputs); }),
             mentions("layer 'TopK3': it is the first"));
  CHECK_THAT(error_of([&] { verify_on(std::make_shared<Broken>("Conv5", 2, true, tipping), net.graph, inputs); }),
             mentions("layer 'Conv5': it is the first"));
}

TEST_CASE("A near tie between neighbours is seen, however high their positions are") {
  constexpr Index kBefore = 20'000;
  GraphBuilder net;
  const ValueId zeros = net.input({1, kBefore});
  const ValueId a = net.step(net.input({1, 1}), {Function::kAbs});
  net.add(op::TopK{}, {net.add(op::Concat{}, {zeros, a, net.input({1, 1})})});
  net.output(net.step(net.graph.nodes.back().outputs[1], {Function::kLinear, 1, -kBefore}));
  const std::vector<Tensor> tie = {Tensor::filled({1, kBefore}, 0), Tensor({1, 1}, {1}), Tensor({1, 1}, {1})};
  CHECK_THAT(verify_on(std::make_shared<Broken>("Elementwise0", 1.00001F), net.graph, tie).notes.at(0),
             mentions("layer 'TopK2' meets a near tie"));
}

TEST_CASE("The first layer to give a NaN or an infinity is named, though a later one hides it") {
  GraphBuilder net;
  const ValueId logs = net.step(net.relu(net.input({1, 3})), {Function::kLog});
  net.output(net.step(logs, {Function::kClip, -5, 5}));
  const auto check = [&](const std::vector<float>& values) {
    const std::vector<Tensor> inputs = {Tensor({1, 3}, values)};
    return check_finite(net.graph, {make_cpu_backend(1), inputs, {}});
  };
  CHECK(check({1, 2, 3}) == 3);
  CHECK(error_of([&] {
          check({1, -2, -3});
        }) ==
        "layer 'Elementwise1': it is the first to give values that are not finite: 2 of 3, from infinity at [0, 1] on");
  CHECK_THAT(error_of([&] { check({1, 2, kNaN}); }), mentions("holds values that are not finite: 1 of 3, from NaN"));
}

TEST_CASE("An error is a share of the largest expected value, and a NaN matches only a NaN") {
  const Tensor expected({2, 2}, {1, -4, kNaN, 0});
  CHECK(compare(expected, expected).error == 0);
  const Difference off = compare(Tensor({2, 2}, {1, -4, kNaN, 1}), expected);
  CHECK(off.error == 0.25);
  CHECK(off.description == "1 at [1, 1] where 0 is expected");
  CHECK(std::isinf(compare(Tensor({2, 2}, {1, -4, 0, 0}), expected).error));
  CHECK(std::isinf(compare(expected, Tensor({2, 2}, {1, -4, 0, 0})).error));
  CHECK(std::isinf(compare(expected.reshaped({4}), expected).error));
  CHECK(compare(Tensor({1}, {2e-20F}), Tensor({1}, {1e-20F})).error == 1);
}

TEST_CASE("Detections may swap places only if their scores all but tie") {
  const auto rows = [](float label, float first_score, float first_left, float second_score, float second_left) {
    return Tensor({1, 1, 2, 7},
                  {0, label, first_score, first_left, 0, 1, 1, 0, 90, second_score, second_left, 0, 1, 1});
  };
  CHECK(compare_detections(rows(90, 0.50001F, 0.2F, 0.5F, 0.1F), rows(90, 0.50001F, 0.1F, 0.5F, 0.2F), 1e-4).error <
        1e-4);
  CHECK(compare_detections(rows(90, 0.5F, 0.2F, 0.6F, 0.1F), rows(90, 0.6F, 0.1F, 0.5F, 0.2F), 1e-4).error > 0.09);
  CHECK(compare_detections(rows(90, 0.6F, 0.101F, 0.5F, 0.2F), rows(90, 0.6F, 0.1F, 0.5F, 0.2F), 1e-4).error > 9e-4);
  CHECK(std::isinf(compare_detections(rows(89, 0.6F, 0.1F, 0.5F, 0.2F), rows(90, 0.6F, 0.1F, 0.5F, 0.2F), 1e-4).error));
}

TEST_CASE("Verifying sees a wrong score beside a high position") {
  GraphBuilder net;
  net.add(op::TopK{}, {net.input({1, 20'000})});
  const std::vector<ValueId> best = net.graph.nodes.back().outputs;
  net.output(net.add(op::Concat{}, {best[1], best[0]}));
  Tensor scores = Tensor::filled({1, 20'000}, 0);
  scores.writable().back() = 0.5F;
  const auto error_for = [&](float position, float score) {
    const std::vector<Tensor> inputs{scores};
    const std::vector<Tensor> outputs{Tensor({1, 2}, {position, score})};
    return error_of([&] { verify_run(net.graph, false, {make_cpu_backend(1), inputs, outputs}, 1e-3); });
  };
  CHECK_THAT(error_for(19'998, 0.5F), mentions("19998 at [0, 0] where 19999 is expected"));
  CHECK_THAT(error_for(19'999, 0.51F), mentions("0.51 at [0, 1] where 0.5 is expected"));
}

}  // namespace
}  // namespace netc::test
