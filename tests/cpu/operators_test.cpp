
#include "cpu/backend.h"
#include "cpu/harness.h"
#include "reference/evaluate.h"
#include "runtime/runner.h"
#include "support/catch.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

using Layer = std::function<ValueId(Sketch&, ValueId)>;

// On awkward sizes, straight from the input and after a convolution, which leaves the channels last.
void check_layer(const Layer& layer) {
  std::uint32_t seed = 0;
  for (const Shape& shape : {Shape{1, 1, 5, 6}, Shape{2, 3, 7, 5}, Shape{1, 21, 9, 23}, Shape{3, 70, 5, 5}}) {
    for (const bool channels_last : {false, true}) {
      INFO(to_string(shape) << (channels_last ? " with channels last" : ""));
      Sketch net(++seed);
      const ValueId x = channels_last ? net.convolve(net.input(shape), shape[1], 1) : net.input(shape);
      const KernelNames kernels = check_against_reference(net.finish({x, layer(net, x)}));
      CHECK_FALSE(kernels.contains("reference"));
    }
  }
}

void check_operator(const Operator& op) {
  check_layer([&](Sketch& net, ValueId x) { return net.build.node(op, {x}); });
}

TEST_CASE("pooling agrees with the reference") {
  const auto method = GENERATE(op::Pooling::kMax, op::Pooling::kAverage);
  check_operator(op::Pool{method, {2, 2}, {2, 2}, {0, 0}});
  check_operator(op::Pool{method, {3, 3}, {2, 2}, {0, 0}});
  check_operator(op::Pool{method, {3, 3}, {1, 1}, {1, 1}});
  check_operator(op::Pool{method, {3, 3}, {2, 2}, {1, 1}});
  check_operator(op::Pool{method, {5, 2}, {3, 1}, {3, 0}, false});
  check_operator(op::Pool{method, {7, 8}, {1, 1}, {3, 4}});
  check_operator(op::Pool{method, {9, 9}, {2, 2}, {4, 4}});
  check_operator(op::Pool{method, {3, 3}, {2, 2}, {0, 1}, true, 0, false, {2, 0}});
  check_operator(op::Pool{.method = method,
                          .kernel = {5, 3},
                          .strides = {2, 1},
                          .round_up = false,
                          .pad_rule = op::PadRule::kSameLower,
                          .counts_pads = false});
  check_operator(op::Pool{.method = method, .bins = 1});
  check_operator(op::Pool{.method = method, .bins = 2});
}

TEST_CASE("a max pooling window wholly outside the input gives the lowest float") {
  check_operator(op::Pool{op::Pooling::kMax, {1, 1}, {3, 3}, {0, 0}});
}

TEST_CASE("normalisations agree with the reference") {
  check_operator(op::Lrn{5, 0.7F, 0.75F, 2});
  check_operator(op::Lrn{61, 3, 0.6F, 1});
  for (Index axis = 0; axis < 4; ++axis) check_operator(op::Softmax{axis});
  check_layer([](Sketch& net, ValueId x) {
    return net.build.node(op::Softmax{1}, {net.build.linear(net.build.flatten(x, 1), 200)});
  });
}

TEST_CASE("standardisation over any run of axes agrees with the reference") {
  for (const auto& [axis, count] : {std::pair{1, 1}, {2, 2}, {3, 1}, {1, 3}, {2, 1}})
    check_operator(op::Standardize{axis, count, 0.01F});
}

TEST_CASE("the largest values along axes agree with the reference") {
  for (const Shape& axes : {Shape{1}, Shape{3}, Shape{2, 3}, Shape{0, 2}})
    check_operator(op::Reduce{op::Reduction::kMax, axes});
}

TEST_CASE("products of two stacks of matrices agree with the reference") {
  for (const Shape& order : {Shape{0, 1, 2, 3}, Shape{0, 2, 3, 1}, Shape{0, 3, 1, 2}}) {
    check_layer([&](Sketch& net, ValueId x) {
      const ValueId left = net.build.transpose(x, order);
      return net.build.node(op::BatchMatMul{}, {left, net.build.transpose(left, {0, 1, 3, 2})});
    });
  }
}

TEST_CASE("slices with steps agree with the reference") {
  const auto number = [](Index value) { return Formula{{Token{.integer = value}}}; };
  check_operator(op::Slice{3, number(4), number(3), -2});
  check_layer([&](Sketch& net, ValueId x) {
    return net.build.node(op::Slice{1, number(0), number(ceil_div(net.build.size(x, 1), 2)), 2}, {x});
  });
}

TEST_CASE("lookups by constant indices agree with the reference") {
  for (const Index axis : {2, 3})
    check_layer([&](Sketch& net, ValueId x) {
      return net.build.node(op::Gather{axis}, {x, net.build.constant(Tensor({2, 2}, {4, 0, 3, 3}))});
    });
}

TEST_CASE("wide depthwise kernels, and those with several outputs for each input, agree with the reference") {
  const auto [taps, stride, times] =
      GENERATE(std::tuple{5, 1, 1}, std::tuple{5, 2, 3}, std::tuple{7, 1, 2}, std::tuple{3, 2, 1});
  check_layer([&, taps = taps, stride = stride, times = times](Sketch& net, ValueId x) {
    const Index channels = net.build.size(x, 1);
    const op::Conv conv{{{1, stride}, {taps / 2, 1}, {1, 1}, channels, {}, {0, taps - 1}}};
    return net.build.node(conv, {x, net.weights({channels * times, 1, taps, taps}), net.weights({channels * times})});
  });
}

TEST_CASE("sums and means over any axes agree with the reference") {
  for (unsigned chosen = 0; chosen < 16; ++chosen) {
    Shape axes = axis_range(0, 4);
    std::erase_if(axes, [&](Index axis) { return (chosen >> axis & 1U) == 0; });
    check_layer([&](Sketch& net, ValueId x) {  // Positive terms, so that no sum is lost in its rounding.
      const ValueId terms = net.build.apply(x, Function::kAbs);
      return chosen % 3 == 0 ? net.build.sum(terms, axes) : net.build.mean(terms, axes, chosen % 3 == 1);
    });
  }
}

TEST_CASE("resizing agrees with the reference") {
  check_operator(op::Resize{.zoom = 3});
  check_operator(op::Resize{.sampling = op::Sampling::kBilinear, .shrink = 2, .zoom = 3});
  check_operator(op::Resize{.sampling = op::Sampling::kBilinear, .size = {1, 11}});
  check_operator(op::Resize{
      .sampling = op::Sampling::kBilinear, .coordinates = op::Coordinates::kHalfPixel, .factors = {2.5F, 0.6F}});
}

TEST_CASE("each function without an operand agrees with the reference, on extreme values too") {
  for (auto function = Function::kLinear; !Step{function}.has_operand();
       function = Function(static_cast<int>(function) + 1)) {
    for (const float alpha : {0.0F, 0.5F, -0.5F, -0.75F, 2.0F, 1.3F}) {
      INFO(names(function)[static_cast<int>(function)] << " with alpha " << alpha);
      Graph graph;
      Builder build(graph);
      graph.outputs = {{"y", build.apply(graph.add_input("x", {1}), function, alpha, 3)}};
      on_every_target([&] {
        Runner runner(graph, make_cpu_backend(1));
        for (const Tensor& x : {random_tensor({37}, 1, -6, 6), Tensor({3}, {1e-4F, 0, -1e-4F}), Tensor({2}, {80, -80}),
                                Tensor({2}, {1e6F, -1e6F})}) {
          check_close(runner.run(std::span(&x, 1)), reference::run(graph, std::span(&x, 1)));
        }
      });
    }
  }
}

TEST_CASE("each function with an operand agrees with the reference, however the operand repeats") {
  const auto function = GENERATE(Function::kAdd, Function::kMul, Function::kDiv, Function::kMax, Function::kPrelu,
                                 Function::kEqual, Function::kMin, Function::kMask);
  check_layer([&](Sketch& net, ValueId x) {
    const Shape shape = net.build.shape(x);
    const auto operand = [&](Shape of) { return net.build.constant(random_tensor(std::move(of), 3, 0.5F, 2)); };
    ValueId y = net.build.combine(x, function, x);
    y = net.build.add(y, net.build.combine(x, function, operand({})));
    y = net.build.add(y, net.build.combine(x, function, operand({shape[1], shape[2]}), 1, -2));
    y = net.build.add(y, net.build.combine(x, function, operand({shape[0], shape[1]})));
    return net.build.add(y, net.build.broadcast(x, function, operand({shape[0], 1, shape[2], shape[3]})));
  });
}

TEST_CASE("a scale and shift by channel, with its ReLU or without, agrees with the reference") {
  const float slope = GENERATE(0.0F, 0.3F);
  check_layer([&](Sketch& net, ValueId x) {
    const Shape channels{net.build.size(x, 1)};
    const ValueId scaled = net.build.multiply(x, net.weights(channels), 1);
    return net.build.apply(net.build.add(scaled, net.weights(channels), 1), Function::kRelu, slope);
  });
}

TEST_CASE("moving values about agrees with the reference") {
  Shape order{0, 1, 2, 3};
  while (std::ranges::next_permutation(order).found) check_operator(op::Transpose{order});
  check_operator(op::Crop{2, {1, 2}, {2, 0}});
  for (const auto mode : {op::Padding::kConstant, op::Padding::kReflect, op::Padding::kEdge})
    check_operator(op::Pad{2, {1, 2}, {2, 0}, mode, 0.5F});
  check_operator(op::Pad{0, {1, 2, 0, 1}, {0, 17, 1, 0}, op::Padding::kEdge});
  check_operator(op::Split{3, 2, {2}});
  for (Index axis = 0; axis < 4; ++axis) {
    check_layer([&](Sketch& net, ValueId x) { return net.build.concat({x, net.relu(x), x}, axis); });
  }
}

TEST_CASE("channels are shuffled in any number of groups") {
  const Index groups = GENERATE(2, 3, 4, 5);
  const Index length = GENERATE(3, 4, 7, 21);
  Sketch net(1);
  const ValueId x = net.build.reshape(net.convolve(net.input({2, 3, 5, 4}), groups * length, 1), 1, 1, {groups, -1});
  const ValueId y = net.build.reshape(net.build.transpose(x, {0, 2, 1, 3, 4}), 1, 2, {-1});
  CHECK(check_against_reference(net.finish({y})).contains("channel shuffle") == (groups < 5 && length > 3));
}

TEST_CASE("tensors of six axes are moved and combined") {
  Sketch net(1);
  const ValueId moved = net.build.transpose(net.input({2, 3, 4, 5, 2, 3}), {5, 3, 1, 4, 2, 0});
  const Graph graph = net.finish({net.build.broadcast(moved, Function::kMul, net.weights({3, 1, 3, 1, 4, 1}))});
  CHECK_FALSE(check_against_reference(graph).contains("reference"));
}

TEST_CASE("an operator without a kernel runs on the reference, and the profile says so") {
  Sketch net(1);
  const ValueId indices = net.build.apply(net.input({3}), Function::kThreshold);
  const ValueId chosen = net.build.node(op::Gather{1}, {net.convolve(net.input({2, 3, 4, 5}), 6, 1), indices});
  CHECK(check_against_reference(net.finish({net.convolve(chosen, 3, 3)})).contains("reference"));
}

}  // namespace
}  // namespace netc::test
