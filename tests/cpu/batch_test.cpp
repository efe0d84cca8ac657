#include "cpu/backend.h"
#include "cpu/harness.h"
#include "cpu/planning/batch_split.h"
#include "runtime/runner.h"
#include "support/catch.h"

namespace netc::test {
namespace {

std::optional<cpu::BatchSplit> split(const Graph& graph) {
  return cpu::split_batch(graph, {cpu::simd::current_target(), 12 << 10, 8 << 10});
}

ValueId front_layers(Sketch& net, Index items, Index side) {
  const ValueId x = net.relu(net.convolve(net.input({items, 2, side, side}), 7, 3));
  return net.build.add(net.convolve(x, 7, 1), x);
}

ValueId pooled(Sketch& net, ValueId x) {
  return net.build.node(op::Pool{op::Pooling::kMax, {4, 4}, {4, 4}, {0, 0}}, {x});
}

TEST_CASE("a large batch goes through the early layers in groups, and through heavy weights whole") {
  const auto [items, side] = GENERATE(table<Index, Index>({{3, 32}, {8, 24}, {47, 8}}));
  Sketch net(1);
  const ValueId small = pooled(net, front_layers(net, items, side));
  const Index inputs = 7 * side * side / 16;
  const Graph graph =
      net.finish({small, net.build.node(op::MatMul{}, {small, net.weights({inputs, 300}), net.weights({300})})});
  const std::optional<cpu::BatchSplit> parts = split(graph);
  REQUIRE(parts);
  CHECK(parts->group_items < items);
  CHECK(parts->back.nodes.size() == 1);
  check_against_reference(graph);
}

TEST_CASE("layers that mix a batch's items see it whole") {
  const int kind = GENERATE(range(0, 5));
  INFO("kind " << kind);
  Sketch net(1);
  ValueId x = front_layers(net, 7, 28);  // As many items as channels.
  if (kind == 0) x = net.build.node(op::Softmax{0}, {x});
  if (kind == 1) x = net.build.transpose(x, {1, 0, 2, 3});
  if (kind == 2) x = net.build.add(x, net.weights({7, 7, 28, 28}));
  if (kind == 3) x = net.build.node(op::Reshape{0, 4, {7, 7, 14, 56}}, {x});
  if (kind == 4) x = net.build.concat({x, net.weights({7, 1, 28, 28})}, 1);
  check_against_reference(net.finish({pooled(net, net.convolve(x, 5, 3))}));
}

TEST_CASE("a plan for a batch in groups does not keep its inputs alive") {
  Sketch net(1);
  const Graph graph = net.finish({pooled(net, front_layers(net, 8, 24))});
  REQUIRE(split(graph));
  const std::shared_ptr<Backend> backend = make_cpu_backend(2, {cpu::simd::current_target(), 12 << 10, 8 << 10});
  Runner runner(graph, backend);
  const auto input = std::make_shared<Tensor>(Tensor::filled({8, 2, 24, 24}, 1));
  runner.run(std::vector{Tensor::view(input->shape(), input->data(), input)}, nullptr);
  CHECK(input.use_count() == 1);
}

}  // namespace
}  // namespace netc::test
