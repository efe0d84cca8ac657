#include "cpu/kernels/convolution.h"
#include "cpu/harness.h"
#include "planning/winograd.h"
#include "reference/evaluate.h"
#include "support/catch.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

// An input with channels last, and in half the draws with zeros.
ValueId hidden_layer(Sketch& net, Index batch, Index channels, Index height, Index width) {
  const ValueId x = net.convolve(net.input({batch, 2, height, width}), channels, 1);
  return net.pick(0, 1) == 0 ? x : net.relu(x);
}

TEST_CASE("convolutions of any geometry agree with the reference") {
  KernelNames kernels;
  for (std::uint32_t seed = 0; seed < 120; ++seed) {
    INFO("seed " << seed);
    Sketch net(seed);
    const Index groups = net.one_of({1, 1, 1, 2, 3});
    const Shape kernel{net.pick(1, 4), net.pick(1, 4)};
    const op::Filter filter{
        {net.pick(1, 3), net.pick(1, 2)}, {net.pick(0, 2), net.pick(0, 3)}, {net.pick(1, 2), net.pick(1, 2)}, groups};
    const Shape shape{net.one_of({1, 1, 3}), groups * net.one_of({1, 3, 17, 18, 64, 70}), net.pick(7, 11),
                      net.pick(7, 12)};
    const ValueId x = seed % 4 == 0 ? net.input(shape) : hidden_layer(net, shape[0], shape[1], shape[2], shape[3]);
    const Index outputs = groups * net.one_of({1, 2, 10, 21, 33, 40, 64, 100});
    ValueId y = net.convolve(x, outputs, kernel, filter);
    if (seed % 3 == 0) y = net.build.add(y, net.convolve(x, outputs, kernel, filter));
    check_against_reference(net.finish({net.any_activation(y)}), kernels);
  }
  for (const auto* kind : {"direct", "grouped direct", "zero-skipping", "grouped zero-skipping", "pad"})
    CHECK(has_kind(kernels, kind));
}

TEST_CASE("convolutions take maps that are one pixel wide or high") {
  const Shape shape{1, GENERATE(1, 3, 20), GENERATE(1, 40), GENERATE(1, 40)};
  CAPTURE(shape);
  Sketch net(1);
  const ValueId x = net.input(shape);
  check_against_reference(net.finish({net.convolve(net.convolve(x, 3, 3), 64, 3), net.convolve(x, 64, 3, 2)}));
}

TEST_CASE("a convolution whose padded input would pass the limit is refused") {
  const Shape reach{kMaxElements, kMaxElements};
  Sketch net(1);
  const Graph graph = net.finish({net.convolve(net.input({1, 3, 8, 8}), 4, {3, 3}, {{1, 1}, reach, reach})});
  CHECK_THAT(error_of([&] { check_against_reference(graph); }), mentions("past the limit"));
}

TEST_CASE("deep and wide convolutions agree with the reference, at any share of zeros") {
  const float shift = GENERATE(-5.0F, -0.3F, 5.0F);
  Sketch net(1);
  const ValueId x = net.relu(net.build.linear(net.convolve(net.input({2, 5, 18, 17}), 300, 1), 1, shift));
  const Graph graph = net.finish({net.convolve(x, 210, 1), net.relu(net.convolve(x, 70, 3, 4))});
  CHECK(has_kind(check_against_reference(graph), "zero-skipping"));
}

TEST_CASE("square kernels take Winograd's algorithm, with dilations, groups, residuals and batches") {
  KernelNames kernels;
  for (std::uint32_t seed = 0; seed < 24; ++seed) {
    INFO("seed " << seed);
    Sketch net(seed);
    const Index groups = net.one_of({1, 1, 2});
    const Index channels = groups * net.one_of({16, 21, 35});
    const Index kernel = net.one_of({3, 3, 5});
    const ValueId x = hidden_layer(net, net.one_of({1, 2}), channels, net.pick(9, 26), net.pick(9, 26));
    const ValueId same = net.build.add(net.convolve(x, channels, kernel, 1, groups, net.pick(1, 2)), x);
    const op::Filter unequal{{1, 1}, {net.pick(0, 1), net.pick(0, 7)}, {1, 1}};
    check_against_reference(
        net.finish({net.any_activation(net.convolve(net.any_activation(same), 70, {kernel, kernel}, unequal))}),
        kernels);
  }
  for (const auto* kind : {"winograd F(4,3)", "winograd F(6,3)", "winograd F(4,5)"}) CHECK(has_kind(kernels, kind));
}

TEST_CASE("a narrow first layer slides along the planes of its input") {
  KernelNames kernels;
  for (std::uint32_t seed = 0; seed < 40; ++seed) {
    INFO("seed " << seed);
    Sketch net(seed);
    const op::Filter filter{{net.pick(1, 3), net.pick(1, 2)}, {net.pick(0, 4), net.pick(0, 1)}, {net.pick(1, 2), 1}};
    const ValueId x = net.input({net.pick(1, 2), net.pick(1, 4), net.pick(7, 9), net.pick(36, 130)});
    const ValueId y = net.convolve(x, net.one_of({1, 10, 16, 35}), {net.pick(1, 4), 3}, filter);
    check_against_reference(net.finish({net.any_activation(y)}), kernels);
  }
  CHECK(has_kind(kernels, "planar"));
}

TEST_CASE("a layer with few outputs runs across the pixels, and may hand its planes to the next") {
  KernelNames kernels;
  for (std::uint32_t seed = 0; seed < 24; ++seed) {
    INFO("seed " << seed);
    Sketch net(seed);
    const Shape kernel{net.pick(1, 3), net.pick(2, 5)};
    const op::Filter filter{{net.pick(1, 2), net.pick(1, 2)}, {net.pick(0, 2), net.pick(0, 3)}, {1, net.pick(1, 2)}};
    const Shape shape{net.pick(1, 2), net.one_of({1, 3, 7}), net.pick(4, 7), net.pick(44, 110)};
    const ValueId x = seed % 2 == 0 ? net.input(shape) : hidden_layer(net, shape[0], shape[1], shape[2], shape[3]);
    const ValueId y = net.any_activation(net.convolve(x, net.pick(1, 12), kernel, filter));
    check_against_reference(net.finish({net.convolve(y, net.one_of({2, 20}), 3)}), kernels);
  }
  CHECK(has_kind(kernels, "across pixels"));
}

TEST_CASE("images of two to four channels come and go with their channels last") {
  const Index channels = GENERATE(2, 3, 4);
  Sketch net(channels);
  const ValueId x = net.build.node(op::Transpose{{0, 3, 1, 2}}, {net.input({2, 6, GENERATE(1, 3, 37), channels})});
  const ValueId joined = net.build.node(op::Concat{1}, {net.convolve(x, 1, 3), net.convolve(x, channels - 1, 3)});
  check_against_reference(net.finish({net.build.node(op::Transpose{{0, 2, 3, 1}}, {joined})}));
}

TEST_CASE("an unstrided 3x3 layer on few channels takes Winograd's algorithm down its columns") {
  KernelNames kernels;
  for (std::uint32_t seed = 0; seed < 20; ++seed) {
    INFO("seed " << seed);
    Sketch net(seed);
    const op::Filter filter{{1, 1}, {net.one_of({0, 1, 7}), net.one_of({0, 1, 5})}, {1, 1}};
    const Shape shape{net.pick(1, 2), net.one_of({2, 3, 5, 10, 16}), net.pick(13, 30), net.pick(6, 50)};
    const ValueId x = seed % 2 == 0 ? net.input(shape) : hidden_layer(net, shape[0], shape[1], shape[2], shape[3]);
    const ValueId y = net.any_activation(net.convolve(x, net.one_of({1, 10, 16, 35}), {3, 3}, filter));
    check_against_reference(net.finish({net.build.node(op::Pool{op::Pooling::kMax, {3, 3}, {2, 2}, {0, 0}}, {y})}),
                            kernels);
  }
  CHECK(has_kind(kernels, "column winograd"));
}

TEST_CASE("a large strided first layer runs on blocks of its input") {
  const auto [kernel, stride, pad] = GENERATE(table<Index, Index, Index>({{7, 2, 3}, {11, 4, 0}, {5, 2, 1}}));
  Sketch net(2);
  const ValueId y =
      net.convolve(net.input({2, 3, 83, 70}), 64, {kernel, kernel}, {{stride, stride}, {pad, pad}, {1, 1}});
  CHECK(check_against_reference(net.finish({net.relu(y)})).contains("space to depth"));
}

TEST_CASE("every size of Winograd patch gives the convolution, however much of it hangs over the edge") {
  const int span = GENERATE(from_range(kWinogradSpans));
  const Index kernel = GENERATE_COPY(range<Index>(3, span));
  const Tensor x = random_tensor({1, 1, GENERATE(range<Index>(8, 14)), GENERATE(9, 14)},
                                 1);  // With one channel, both orders of the axes are the same.
  const Tensor weights = random_tensor({1, 1, kernel, kernel}, 2);
  const Tensor expected =
      reference::evaluate(op::Conv{{{1, 1}, {1, 1}, {1, 1}}}, std::vector{x, weights, Tensor({1}, {0.5F})})[0];
  const auto image = [](const Tensor& of) {
    const Shape& shape = of.shape();
    return cpu::Image{{1, shape[2], shape[3], 1, of.size(), shape[3], 1}, const_cast<float*>(of.data())};
  };
  on_every_target([&] {
    cpu::Resources resources{cpu::current_machine()};
    const Tensor y = Tensor::filled(expected.shape(), 0);
    const cpu::KernelPtr convolution = cpu::make_winograd_convolution(
        {image(x), image(y), {kernel, 1, 1}, {kernel, 1, 1}, 1, weights, {std::vector(32, 0.5F)}}, {span}, resources);
    const auto scratch = allocate_floats(convolution->prepare(1, y.shape()[2]));
    convolution->run(std::vector{image(x)}, image(y), {{0, 1}, {0, y.shape()[2]}, {0, 1}},
                     cpu::Scratch(reinterpret_cast<std::byte*>(scratch.get())));
    check_close(y, expected);
  });
}

TEST_CASE("depthwise convolutions agree with the reference") {
  KernelNames kernels;
  for (std::uint32_t seed = 0; seed < 80; ++seed) {
    INFO("seed " << seed);
    Sketch net(seed);
    const Index channels = net.one_of({2, 8, 19, 48});
    const Shape kernel = seed % 3 == 0 ? Shape{net.pick(1, 5), net.pick(1, 5)} : Shape{3, 3};
    op::Filter filter{
        {net.pick(1, 3), net.pick(1, 4)}, {net.pick(0, 7), net.pick(0, 7)}, {net.pick(1, 2), net.pick(1, 2)}, channels};
    if (seed % 3 == 1) {  // As the sliding kernel needs.
      filter.strides[0] = filter.strides[1];
      filter.dilations[0] = filter.dilations[1];
    }
    const ValueId x = hidden_layer(net, net.pick(1, 2), channels, net.pick(9, 14), net.pick(9, 30));
    check_against_reference(net.finish({net.any_activation(net.convolve(x, channels, kernel, filter))}), kernels);
  }
  CHECK(has_kind(kernels, "depthwise 3x3"));
}

TEST_CASE("transposed convolutions agree with the reference") {
  for (std::uint32_t seed = 0; seed < 50; ++seed) {
    INFO("seed " << seed);
    Sketch net(seed);
    const Index groups = net.one_of({1, 2, 9});
    const Shape weights{groups * net.one_of({1, 5}), net.one_of({1, 1, 18}), net.pick(1, 6), net.pick(1, 4)};
    const op::Filter filter{
        {net.pick(1, 4), net.pick(1, 3)}, {net.pick(0, 2), net.pick(0, 2)}, {net.pick(1, 3), net.pick(1, 2)}, groups};
    const ValueId x = hidden_layer(net, net.pick(1, 2), weights[0], net.pick(5, 7), net.pick(5, 9));
    const ValueId y =
        net.build.node(op::ConvTranspose{filter}, {x, net.weights(weights), net.weights({groups * weights[1]})});
    CHECK_FALSE(check_against_reference(net.finish({net.any_activation(y)})).contains("reference"));
  }
}

TEST_CASE("the phases of a transposed convolution are spread a band at a time") {
  const auto [kernel, stride, pad] = GENERATE(table<Index, Index, Index>({{2, 2, 0}, {4, 2, 1}, {6, 3, 2}}));
  Sketch net(kernel);
  const ValueId y =
      net.build.node(op::ConvTranspose{{{stride, stride}, {pad, pad}, {1, 1}}},
                     {hidden_layer(net, 2, 16, 23, 19), net.weights({16, 5, kernel, kernel}), net.weights({5})});
  CHECK(check_against_reference(net.finish({net.convolve(net.relu(y), 16, 3)})).contains("depth to space"));
}

TEST_CASE("matrix products agree with the reference at any batch") {
  const Index batch = GENERATE(1, 2, 3, 29);
  const Index outputs = GENERATE(1, 37, 4200);
  Sketch net(batch);
  const auto product = [&](ValueId x) {
    return net.build.node(op::MatMul{}, {x, net.weights({77, outputs}), net.weights({outputs})});
  };
  const ValueId x = net.input({batch, 7, 11, 1});
  const Graph graph = net.finish({net.any_activation(net.build.add(product(x), product(net.relu(x))))});
  CHECK(check_against_reference(graph).contains("zero-skipping vector product") == (batch <= 2));
}

}  // namespace
}  // namespace netc::test
