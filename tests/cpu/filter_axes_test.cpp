#include "cpu/harness.h"
#include "support/catch.h"

namespace netc::test {
namespace {

// A convolution or a transposed one, of any shape, along the last `axes` axes of x.
ValueId any_filter(Sketch& net, ValueId x, Index axes, bool transposed) {
  const Index channels = net.build.size(x, -1 - axes);
  op::Filter filter{.groups = net.one_of({1, 1, channels, channels % 2 == 0 ? 2 : 1})};
  const Index outputs = filter.groups * net.one_of({1, 1, 3, 9});
  Shape weights = transposed ? Shape{channels, outputs / filter.groups} : Shape{outputs, channels / filter.groups};
  for (Index axis = -axes; axis < 0; ++axis) {
    const Index size = net.build.size(x, axis);
    const Index dilation = net.one_of({1, 1, 1, 2});
    weights.push_back(net.pick(1, transposed ? 4 : std::min<Index>(3, (size - 1) / dilation + 1)));
    filter.strides.push_back(net.pick(1, 3));
    filter.dilations.push_back(dilation);
    filter.pads.push_back(net.pick(0, transposed ? std::min<Index>(3, (size - 1) * filter.strides.back() / 2) : 2));
  }
  const Values inputs = {x, net.weights(weights, -0.3F, 0.3F), net.weights({outputs})};
  return transposed ? net.build.node(op::ConvTranspose{filter}, inputs) : net.build.node(op::Conv{filter}, inputs);
}

TEST_CASE("convolutions along no to three axes, after any batch axes, agree with the reference") {
  for (std::uint32_t seed = 0; seed < 96; ++seed) {
    INFO("seed " << seed);
    Sketch net(seed);
    const Index axes = seed % 4;
    Shape shape(net.one_of({0, 1, 1, 2}), 2);
    shape.push_back(net.one_of({1, 3, 4, 18}));
    for (Index axis = 0; axis < axes; ++axis) shape.push_back(net.pick(1, 5));
    const ValueId x = net.relu(any_filter(net, net.input(shape), axes, false));
    const ValueId y = any_filter(net, x, axes, seed / 4 % 2 == 1);
    const ValueId sum = seed % 3 == 0 ? net.build.add(y, net.weights(net.build.shape(y))) : y;
    CHECK_FALSE(
        check_against_reference(net.finish({net.build.apply(sum, Function::kRelu, 0.1F)})).contains("reference"));
  }
}

TEST_CASE("transposed convolutions agree with the reference, depthwise or with their phases merged") {
  KernelNames kernels;
  for (std::uint32_t seed = 0; seed < 50; ++seed) {
    INFO("seed " << seed);
    Sketch net(seed);
    const ValueId x = net.input({net.pick(1, 2), net.one_of({1, 3, 20}), net.pick(1, 12), net.pick(1, 9)});
    const ValueId y = net.any_activation(any_filter(net, x, 2, true));
    check_against_reference(net.finish({seed % 2 == 0 ? y : net.convolve(y, 5, 3)}), kernels);
  }
  CHECK(kernels.contains("depth to space"));
  CHECK(std::ranges::any_of(kernels, [](const std::string& name) { return name.starts_with("transposed depthwise"); }));
}

}  // namespace
}  // namespace netc::test
