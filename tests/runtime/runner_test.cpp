#include "runtime/runner.h"

#include "cpu/backend.h"
#include "graph/builder.h"
#include "opencl/harness.h"
#include "reference/evaluate.h"
#include "runtime/reference_backend.h"
#include "support/catch.h"
#include "support/random_graph.h"
#include "support/sketch.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

std::shared_ptr<Backend> each_backend() {
  return GENERATE(false, true) ? make_cpu_backend(2) : make_reference_backend();
}

TEST_CASE("one runner takes many sizes, and comes back to earlier ones") {
  const Graph graph = random_graph(3);
  Runner runner(graph, each_backend());
  Shape shape = graph.shape(graph.inputs[0].value);
  const Index height = shape[2];
  for (Index run = 0; run < 80; ++run) {
    shape[2] = height + run * 7 % (run < 60 ? 37 : 3);
    const std::vector inputs{random_tensor(shape, run)};
    check_close(runner.run(inputs), reference::run(graph, inputs));
  }
}

TEST_CASE("layers after a counted output run on just the rows that it has") {
  Graph graph;
  Builder build(graph);
  const ValueId x = graph.add_input("x", {4});
  const ValueId indices = build.node(op::NonZero{}, {x});
  graph.outputs = {
      {"indices", indices}, {"doubled", build.linear(build.node(op::Gather{0}, {x, indices}), 2)}, {"x", x}};
  Runner runner(graph, each_backend());
  const auto doubled = [&](const std::vector<float>& values) {
    const std::span<const Tensor> outputs = runner.run(std::vector{Tensor({4}, values)});
    CHECK(outputs[0].shape() == outputs[1].shape());
    CHECK(values_of(outputs[2]) == values);  // Though the input is gone.
    return values_of(outputs[1]);
  };
  CHECK(doubled({0, 3, 0, 4}) == std::vector<float>{6, 8});
  CHECK(doubled({0, 0, 0, 0}).empty());
  CHECK(doubled({1, 2, 3, 0}) == std::vector<float>{2, 4, 6});
}

TEST_CASE("a residual of the wrong size is refused, even where a later stride would hide it") {
  Sketch net(1);
  const ValueId block = net.build.add(net.convolve(net.input({1, 4, 8, 8}), 4, 1), net.input({1, 4, 8, 8}));
  Runner runner(net.finish({net.convolve(block, 4, 1, 2)}), each_backend());
  CHECK_THAT(error_of([&] {
               runner.run(std::vector{ramp({1, 4, 8, 8}), ramp({1, 4, 7, 7})});
             }),
             mentions("does not match"));
}

TEST_CASE("a size that a layer cannot take is refused by its name, and the runner goes on working") {
  Graph graph;
  graph.layers = {{"fc", "InnerProduct"}};
  Builder build(graph, {0});
  const Values operands{graph.add_input("x", {1, 2}), build.constant(Tensor({2, 1}, {3, 4})),
                        build.constant(Tensor({1}, {1}))};
  graph.outputs = {{"y", build.node(op::MatMul{}, operands)}};
  Runner runner(graph, each_backend());
  CHECK_THAT(error_of([&] { runner.run(std::vector{ramp({1, 3})}); }), mentions("layer 'fc'"));
  Profile profile;
  CHECK(values_of(runner.run(std::vector{ramp({2, 2})}, &profile)[0]) == std::vector<float>{5, 19});
  REQUIRE(profile.size() == 1);
  CHECK(profile[0].layers == std::vector<LayerId>{0});
  CHECK(profile[0].multiply_adds == 4);
}

TEST_CASE("packed weights go with the last plan that uses them") {
  const std::shared_ptr<Backend> backend = GENERATE(false, true) ? Rig().backend() : make_cpu_backend(2);
  const auto weights = std::make_shared<Tensor>(ramp({8, 8, 2, 2}));
  const auto doubling_net = [&] {  // Its weights are packed in two steps.
    Sketch net(1);
    const Values operands{net.input({1, 8, 5, 5}),
                          net.build.constant(Tensor::view(weights->shape(), weights->data(), weights)),
                          net.weights({8})};
    return net.finish({net.build.node(op::ConvTranspose{{{2, 2}, {0, 0}, {1, 1}}}, operands)});
  };
  std::unique_ptr<Plan> plan = backend->plan(doubling_net(), {});
  backend->free_unused_weights();
  const std::vector inputs{ramp({1, 8, 5, 5})};
  Arena arena;
  check_close(plan->run({inputs, arena}), reference::run(doubling_net(), inputs));
  plan = nullptr;
  CHECK(weights.use_count() > 1);
  Runner(graph_of(op::Softmax{}, inputs), backend).run(inputs);
  CHECK(weights.use_count() == 1);
}

}  // namespace
}  // namespace netc::test
