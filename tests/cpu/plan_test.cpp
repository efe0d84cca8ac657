#include <cfloat>
#include <cmath>

#include "cpu/backend.h"
#include "cpu/harness.h"
#include "passes/fuse.h"
#include "runtime/runner.h"
#include "support/catch.h"
#include "support/random_graph.h"

namespace netc::test {
namespace {

TEST_CASE("random graphs agree with the reference, fused or not, at two sizes") {
  for (std::uint32_t seed = 0; seed < random_graph_count(360); ++seed) {
    INFO("seed " << seed);
    Graph graph = random_graph(seed);
    if (seed % 3 != 0) fuse(graph);
    if (seed % 2 != 0) {
      const Shape shape = graph.shape(graph.inputs[0].value);
      resize_inputs(graph, std::vector<Shape>{{shape[0] + 1, shape[1], shape[2] + 19, shape[3] + 30}});
    }
    KernelNames kernels;
    check_against_reference(graph, kernels, {{2 + static_cast<int>(seed / 6 % 3)}, {seed / 18 % 2 == 0}});
  }
}

TEST_CASE("runs of layers on maps too large for the cache agree with the reference") {
  for (std::uint32_t seed = 0; seed < 16; ++seed) {
    INFO("seed " << seed);
    Sketch net(seed);
    const bool many = seed % 4 == 0;
    ValueId x =
        net.convolve(net.input({many ? 40 : net.pick(1, 2), 3, many ? 14 : net.pick(80, 100), many ? 13 : 90}), 16, 3);
    for (int layer = 0; layer < 5; ++layer) {
      const Index channels = net.build.size(x, 1);
      const Index kind = net.pick(0, 5);
      if (kind == 0) x = net.convolve(x, net.one_of({10, 16}), 3, net.pick(1, 2));
      if (kind == 1) x = net.convolve(x, channels, 3, net.pick(1, 2), channels, net.pick(1, 2));
      if (kind == 2) x = net.build.node(op::Pool{op::Pooling::kMax, {3, 3}, {2, 2}, {1, 1}}, {x});
      if (kind == 3)
        x = net.build.add(net.convolve(net.convolve(net.relu(net.convolve(x, 40, 1)), 40, 3, 1, 40), channels, 1), x);
      if (kind == 4) x = net.convolve(x, 24, 1, net.pick(1, 2));
      if (kind == 5) x = net.build.node(op::Lrn{}, {x});
      x = net.any_activation(x);
    }
    check_against_reference(net.finish({x}));
  }
}

TEST_CASE("layers write straight into a Concat, nested or of flattened maps") {
  Sketch net(1);
  const ValueId x = net.convolve(net.input({1, 3, 9, 8}), 20, 1);
  const ValueId inner = net.build.concat({x, net.convolve(x, 7, 1)}, 1);
  const ValueId outer = net.build.concat({inner, net.relu(net.convolve(inner, 18, 1))}, 1);
  const auto head = [&](Index outputs) {
    return net.build.flatten(net.build.transpose(net.convolve(outer, outputs, 1), {0, 2, 3, 1}), 1);
  };
  const KernelNames kernels = check_against_reference(net.finish({net.build.concat({head(12), head(5)}, 1)}));
  CHECK_FALSE(kernels.contains("copy"));
  CHECK_FALSE(kernels.contains("transpose"));
}

TEST_CASE("a deconvolution's result may be read in the shape of its phases") {
  Sketch net(1);
  const op::ConvTranspose doubling{{{2, 2}, {0, 0}, {1, 1}}};
  const ValueId x =
      net.build.node(doubling, {net.input({1, 16, 40, 40}), net.weights({16, 16, 2, 2}), net.weights({16})});
  const ValueId blocks = net.build.node(op::Reshape{0, 4, {1, 40, 40, 64}}, {net.build.transpose(x, {0, 2, 3, 1})});
  const Graph graph = net.finish({net.convolve(net.build.transpose(blocks, {0, 3, 1, 2}), 8, 1)});
  CHECK(check_against_reference(graph).contains("depth to space"));
}

TEST_CASE("the mean of millions of values does not drift") {
  const Operator op = GENERATE(as<Operator>(), op::Pool{.method = op::Pooling::kAverage, .bins = 1},
                               op::Reduce{op::Reduction::kMean, {0, 1, 2, 3}});
  Sketch net(1);
  const Shape shape{1, 1, 2048, 2048};
  const Graph graph = net.finish({net.build.node(op, {net.input(shape)})});
  Runner runner(graph, make_cpu_backend(1));
  CHECK(std::abs(runner.run(std::vector{Tensor::filled(shape, 0.3F)})[0].data()[0] / 0.3F - 1) < 1e-4F);
}

TEST_CASE("a run leaves the caller's floating-point mode as it was") {
  Sketch net(1);
  const Graph graph = net.finish({net.relu(net.input({4}))});
  Runner(graph, make_cpu_backend(2)).run(random_inputs(graph, 1));
  const volatile float smallest_normal = FLT_MIN;
  CHECK(smallest_normal / 4 > 0);
}

TEST_CASE("denormal weights count as zero, whichever thread packs them") {
  Sketch net(1);
  const Shape shape{1, 384, 24, 24};
  const Values operands{net.input(shape), net.build.constant(Tensor::filled({384, 384, 3, 3}, 0.9F * FLT_MIN)),
                        net.build.constant(Tensor::filled({384}, 0))};
  cpu::Machine machine{cpu::simd::current_target(), 48 << 10, 1 << 20};
  machine.wants_winograd = true;  // Its transform can make a normal number of denormal ones.
  Runner runner(net.finish({net.build.node(op::Conv{{{1, 1}, {1, 1}, {1, 1}}}, operands)}),
                make_cpu_backend(GENERATE(1, 4), machine));
  const Tensor sums = runner.run(std::vector{Tensor::filled(shape, 1e10F)})[0];
  CHECK(std::ranges::count(sums.values(), 0.0F) == sums.size());
}

}  // namespace
}  // namespace netc::test
