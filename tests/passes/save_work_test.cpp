#include "passes/save_work.h"

#include "graph/cost.h"
#include "passes/fuse.h"
#include "reference/evaluate.h"
#include "support/catch.h"
#include "support/random_graph.h"
#include "support/sketch.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

Index all_multiply_adds(const Graph& graph) {
  Index sum = 0;
  for (const Node& node : graph.nodes) sum += multiply_adds(graph, node);
  return sum;
}

// Returns the rewritten graph, having checked it at the declared size and at the next, which is of the other parity.
Graph save_work_checked(Graph graph) {
  Graph saved = graph;
  save_work(saved);
  verify(saved);
  for (int round = 0; round < 2; ++round) {
    const std::vector<Tensor> inputs = random_inputs(graph, round);
    check_close(reference::run(saved, inputs), reference::run(graph, inputs));
    const Shape shape = inputs[0].shape();
    resize_inputs(graph, std::vector<Shape>{{shape[0] + 1, shape[1], shape[2] + 1, shape[3] + 3}});
  }
  return saved;
}

TEST_CASE("a 1x1 convolution reads an enlarged image at its smaller size") {
  const Index form = GENERATE(0, 1, 2);
  Sketch net(1);
  const ValueId x = net.convolve(net.input({1, 3, 8, 8}), 4, 1);
  const auto enlarged = [&](op::Sampling sampling) {
    const ValueId small = net.build.node(op::Pool{op::Pooling::kMax, {2, 2}, {2, 2}, {0, 0}}, {x});
    return net.build.node(op::Resize{sampling}, {net.convolve(small, 32, 1), x});
  };
  const ValueId first = enlarged(op::Sampling::kBilinear);
  const ValueId all =
      form == 0 ? first : net.build.concat({form == 1 ? x : enlarged(op::Sampling::kNearest), first}, 1);
  Graph graph = net.finish({net.build.apply(net.convolve(all, 16, 1), Function::kRelu)});
  fuse(graph);
  CHECK(2 * all_multiply_adds(save_work_checked(graph)) < all_multiply_adds(graph));
}

TEST_CASE("saving work leaves random graphs' results unchanged") {
  for (std::uint32_t seed = 0; seed < 200; ++seed) {
    INFO("seed " << seed);
    Graph graph = random_graph(seed);
    fuse(graph);
    save_work_checked(graph);
  }
}

TEST_CASE("a stride moves up through a residual block, unless something needs every pixel") {
  const auto [needs_block, needs_middle, expected] = GENERATE(table<bool, bool, Index>({
      {false, false, 16 * (16 * 9 + 16 + 2 * 16)},
      {false, true, 64 * 16 * 9 + 16 * (16 + 2 * 16)},
      {true, false, 64 * (16 * 9 + 16) + 16 * 2 * 16},
  }));
  Sketch net(1);
  const ValueId x = net.input({1, 4, 8, 8});
  const ValueId middle = net.relu(net.convolve(x, 4, 3));
  const ValueId block = net.relu(net.build.add(net.convolve(middle, 4, 1), x));
  Values outputs{net.convolve(block, 4, 1, 2), net.relu(net.convolve(block, 4, 1, 2))};
  if (needs_block) outputs.push_back(block);
  if (needs_middle) outputs.push_back(middle);
  CHECK(all_multiply_adds(save_work_checked(net.finish(outputs))) == expected);
}

TEST_CASE("average pooling goes before a 1x1 convolution only where that is exact") {
  const auto [method, pad, activated, moves] = GENERATE(table<op::Pooling, Index, bool, bool>({
      {op::Pooling::kAverage, 0, false, true},
      {op::Pooling::kAverage, 1, false, false},
      {op::Pooling::kAverage, 0, true, false},
      {op::Pooling::kMax, 0, false, false},
  }));
  Sketch net(1);
  const ValueId y = net.convolve(net.input({1, 4, 8, 8}), 3, 1);
  const ValueId pooled = net.build.node(op::Pool{method, {3, 3}, {2, 2}, {pad, pad}}, {activated ? net.relu(y) : y});
  CHECK(all_multiply_adds(save_work_checked(net.finish({pooled}))) == (moves ? 16 : 64) * 12);
}

TEST_CASE("only siblings with the same window and activation merge") {
  Sketch net(1);
  const ValueId x = net.input({1, 4, 8, 8});
  const Graph saved = save_work_checked(net.finish(
      {net.relu(net.convolve(x, 3, 3)), net.convolve(x, 2, 3), net.relu(net.convolve(x, 70, 3)),
       net.relu(net.convolve(x, 3, 3, 1, 1, 2)), net.build.apply(net.convolve(x, 3, 3), Function::kRelu, 0.1F)}));
  CHECK(std::ranges::count_if(saved.nodes,
                              [](const Node& node) { return std::holds_alternative<op::Conv>(node.op); }) == 4);
}

TEST_CASE("a stride stops at a value that one convolution takes both as its input and as its residual") {
  Sketch net(1);
  const ValueId both = net.convolve(net.input({1, 4, 8, 8}), 4, 1);
  const ValueId block = net.build.add(net.convolve(both, 4, 1), both);
  CHECK(all_multiply_adds(save_work_checked(net.finish({net.convolve(block, 4, 1, 2)}))) == (64 + 16 + 16) * 16);
}

}  // namespace
}  // namespace netc::test
