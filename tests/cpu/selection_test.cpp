#include <cfloat>
#include <cmath>

#include "cpu/backend.h"
#include "cpu/harness.h"
#include "reference/evaluate.h"
#include "runtime/runner.h"
#include "support/catch.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

void check_runs_on(const Graph& graph, const std::string& kernel) {
  const KernelNames kernels = check_against_reference(graph);
  CHECK(kernels.contains(kernel));
  CHECK_FALSE(kernels.contains("reference"));
}

// The same values with the channels last. A convolution's rounding could change which is the largest.
ValueId with_channels_last(Sketch& net, ValueId x) { return net.build.node(op::Resize{}, {x}); }

// Few distinct values, so that many are equal.
ValueId with_ties(Sketch& net, ValueId x) { return net.build.apply(x, Function::kClip, -0.6F, 0.7F); }

void check_exactly(const Operator& op, const std::vector<Tensor>& inputs, const std::string& kernel) {
  on_every_target([&] {
    Runner runner(graph_of(op, inputs), make_cpu_backend(2));
    Profile profile;
    check_close(runner.run(inputs, &profile), reference::evaluate(op, inputs), 0);
    CHECK(std::ranges::count(profile, kernel, &ProfileRow::kernel) == 1);
  });
}

TEST_CASE("the largest values along any axis, and their places, agree with the reference") {
  const Shape shape = GENERATE(Shape{2, 21, 3, 70}, Shape{3, 5, 4, 3}, Shape{67, 3, 1, 1}, Shape{1, 100, 1, 1});
  for (Index axis = 0; axis < 4; ++axis) {
    for (const Index k : {1, 3}) {
      INFO(to_string(shape) << " along " << axis);
      if (k > shape[axis]) continue;
      Sketch net(1);
      const ValueId x = with_ties(net, net.input(shape));
      Values outputs = net.build.outputs(op::TopK{axis, k}, {x});
      outputs.push_back(net.build.outputs(op::TopK{axis, k}, {with_channels_last(net, x)})[1]);
      check_runs_on(net.finish(outputs), fmt::format("top {}", k));
    }
  }
}

TEST_CASE("NaN and the infinities rank as in the reference") {
  check_exactly(op::TopK{1, 4}, {Tensor({2, 4}, {1, NAN, INFINITY, -INFINITY, -INFINITY, -INFINITY, 0, -0.0F})},
                "top 4");
}

TEST_CASE("pooling with a mask, and unpooling by it, agree with the reference") {
  const Shape shape = GENERATE(Shape{1, 1, 6, 6}, Shape{2, 5, 7, 9}, Shape{2, 40, 30, 31});
  const auto [kernel, stride, pad] = GENERATE(table<Index, Index, Index>({{2, 2, 0}, {3, 2, 1}, {3, 1, 0}}));
  Sketch net(1);
  const op::Pool pool{.kernel = {kernel, kernel}, .strides = {stride, stride}, .pads = {pad, pad}, .mask = true};
  const Values pooled = net.build.outputs(pool, {with_ties(net, net.input(shape))});
  const ValueId values = net.convolve(pooled[0], shape[1], 3);
  const ValueId spread = net.build.node(op::Scatter{.size = {shape[2], shape[3]}}, {values, pooled[1]});
  check_runs_on(net.finish({spread, pooled[1]}), "unpool");
}

TEST_CASE("a mask may point anywhere in its plane, and the last value there wins") {
  check_exactly(op::Scatter{.size = {30, 40}}, {ramp({2, 19, 40, 40}), random_tensor({2, 19, 40, 40}, 1, 0, 1199)},
                "unpool");
}

TEST_CASE("the CPU refuses a mask or a region that points outside") {
  const auto run = [](const Operator& op, const std::vector<Tensor>& inputs) {
    Runner(graph_of(op, inputs), make_cpu_backend(2)).run(inputs);
  };
  const float bad = GENERATE(-1.0F, 4.0F, NAN);
  CHECK_THROWS_WITH(run(op::Scatter{.size = {2, 2}}, {ramp({1, 2, 1, 1}), Tensor({1, 2, 1, 1}, {1.0F, bad})}),
                    mentions("its mask holds the position"));
  CHECK_THROWS_WITH(run(op::RoiPool{{1, 1}}, {ramp({4, 1, 2, 2}), Tensor({1, 5}, {bad, 0, 0, 1, 1})}),
                    mentions("a region names the item"));
}

TEST_CASE("pooled regions agree with the reference, inside the map and outside") {
  Tensor regions = random_tensor({40, 5}, 1, -10, 40);
  for (Index i = 0; i < 40; ++i) regions.writable()[5 * i] = static_cast<float>(i % 2);
  const op::RoiPool op{{2, 3}, 0.5F, GENERATE(false, true)};
  check_exactly(op, {random_tensor({2, 6 * GENERATE(1, 19), 11, 14}, 2), regions}, "pool regions");
}

TEST_CASE("denormal values count as zero, whichever thread pools their region") {
  constexpr Index kRegions = 4000;
  Tensor regions = Tensor::filled({kRegions, 5}, 0);
  for (Index i = 0; i < kRegions; ++i) std::fill_n(&regions.writable()[5 * i + 3], 2, 31.0F);
  const std::vector inputs{Tensor::filled({1, 64, 32, 32}, 0.9F * FLT_MIN), regions};
  const cpu::Machine machine{cpu::simd::current_target(), 48 << 10, 1 << 20};
  Runner runner(graph_of(op::RoiPool{{1, 1}, 1, true}, inputs), make_cpu_backend(4, machine));
  const Tensor means = runner.run(inputs)[0];
  CHECK(std::ranges::count(means.values(), 0.0F) == means.size());
}

TEST_CASE("boxes are selected exactly as by the reference") {
  constexpr Index kPriors = 700;
  const op::PriorBox cells{.widths = {30, 50}, .heights = {30, 40}, .variances = {0.1F, 0.1F, 0.2F, 0.2F}};
  const std::vector<Tensor> sizes = {Tensor::shape_only({1, 1, 14, 25}), Tensor::shape_only({1, 1, 200, 300})};
  const float spread = GENERATE(2.0F, 900.0F);  // Which makes infinite boxes.
  const op::DetectionOutput ssd{.classes = 5,
                                .coding = op::BoxCoding::kCenterSize,
                                .score_threshold = 0.1F,
                                .top_k = GENERATE(-1, 40),
                                .keep_top_k = 90};
  check_exactly(ssd,
                {random_tensor({2, 4 * kPriors}, 1, -spread, spread), random_tensor({2, 5 * kPriors}, 2),
                 reference::evaluate(cells, sizes)[0]},
                "select boxes");
  check_exactly(op::YoloOutput{3, {2}, {1, 3}, {2, 2}, false, 0.3F}, {random_tensor({2, 16, 9, 9}, 3, -spread, spread)},
                "select boxes");
  check_exactly(op::Proposal{.anchors = {-8, -8, 23, 23, -24, -8, 39, 23}, .top_k = 150, .keep_top_k = 100},
                {random_tensor({1, 4, 9, 12}, 4), random_tensor({1, 8, 9, 12}, 5), Tensor({3}, {140, 190, 1})},
                "select boxes");
}

TEST_CASE("recurrent cells agree with the reference, from zero or from given states") {
  const op::Cell cell = GENERATE(op::Cell::kTanh, op::Cell::kLstm);
  const auto [streams, size] = GENERATE(table<Index, Index>({{1, 1}, {2, 70}, {3, 5}, {7, 90}}));
  const Index gates = size * (cell == op::Cell::kLstm ? 4 : 1);
  Sketch net(1);
  const ValueId x = net.input({6, streams, gates});
  const ValueId markers = net.build.apply(net.weights({6, streams}), Function::kThreshold, -0.6F);
  Values inputs = {x, markers, net.weights({gates, size}, -0.2F, 0.2F)};
  if (streams > 2) inputs.resize(cell == op::Cell::kLstm ? 5 : 4, net.weights({1, streams, size}));
  check_runs_on(net.finish(net.build.outputs(op::Recurrent{cell}, inputs)), "recurrence");
}

}  // namespace
}  // namespace netc::test
