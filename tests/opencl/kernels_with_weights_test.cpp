#include "opencl/harness.h"
#include "support/catch.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

// One convolution with a residual and the longest epilogue that a kernel takes.
Graph convolution(const Shape& input, Index outputs, const Shape& kernel, const op::Filter& filter) {
  Sketch net(1);
  const ValueId sums = net.convolve(net.input(input), outputs, kernel, filter);
  const ValueId added = net.build.add(sums, net.weights(net.build.shape(sums)));
  const ValueId scaled = net.build.combine(added, Function::kPrelu, net.weights({outputs}), 1);
  return net.finish({net.build.apply(scaled, Function::kClip, -0.7F, 1.5F)});
}

op::Filter filter(Index stride, Index pad, Index dilation = 1, Index groups = 1) {
  return {{stride, stride}, {pad, pad}, {dilation, dilation}, groups};
}

TEST_CASE("every tile for a GPU gives the convolution", "[kernels]") {
  const Rig rig{true, GENERATE("128x128", "128x64", "64x64", "128x32", "32x32x4", "64x16x4", "32x32")};
  Rig limited = rig;
  if (rig.method == "32x32") limited.adjust = [](opencl::Traits& traits) { traits.largest_group = 64; };
  limited.options.workspace_limit = 0;
  CHECK_THAT(limited.check(convolution({2, 8, 9, 8}, 132, {1, 3}, {{1, 1}, {0, 1}, {1, 1}})),
             mentions(rig.method + ";"));
}

TEST_CASE("every tile for a CPU gives the convolution") {
  const auto [lanes, tile] = GENERATE(table<Index, std::string>(
      {{16, "6x64"}, {16, "8x48"}, {16, "10x32"}, {16, "10x16"}, {8, "4x24"}, {8, "6x16"}, {4, "8x4"}}));
  const Rig rig{
      false, "direct 2x3, tile " + tile, {}, [lanes = lanes](opencl::Traits& traits) { traits.lanes = lanes; }};
  CHECK_THAT(rig.check(convolution({2, 6, 9, 17}, 133, {2, 3}, filter(1, 1))), mentions(rig.method));
}

TEST_CASE("OpenCL convolutions of any geometry agree with the reference", "[kernels]") {
  Rig rig = each_form();
  rig.keeps_to_one_tile = true;
  rig.check(convolution({2, 12, 3, 5}, 20, {1, 1}, filter(1, 0)));
  rig.check(convolution({1, 3, 9, 8}, 7, {3, 3}, filter(2, 1)));
  for (std::uint32_t seed = 0; seed < 12; ++seed) {
    INFO("seed " << seed);
    Sketch draw(seed);
    const Index groups = draw.one_of({1, 1, 2, 3});
    const op::Filter geometry{{draw.pick(1, 3), draw.pick(1, 2)},
                              {draw.pick(0, 2), draw.pick(0, 3)},
                              {draw.pick(1, 2), draw.pick(1, 2)},
                              groups};
    rig.check(convolution({draw.pick(1, 2), groups * draw.one_of({1, 3, 8}), draw.pick(5, 7), draw.pick(5, 8)},
                          groups * draw.one_of({2, 8, 19}), {draw.pick(1, 3), draw.pick(1, 2)}, geometry));
  }
}

TEST_CASE("a GPU splits the depth of a small map", "[kernels]") {
  const Rig rig{true, "32x32x4, split 4"};
  CHECK_THAT(rig.check(convolution({1, 36, 3, 3}, 20, {3, 3}, filter(1, 1))), mentions("split 4; add splits"));
  CHECK_THAT(rig.check(convolution({2, 600, 1, 2}, 14, {1, 1}, filter(1, 0, 1, 2))), mentions("split 4; add splits"));
}

TEST_CASE("a GPU with many compute units splits a deep layer by itself, within the workspace limit") {
  Rig rig{true, "", {}, [](opencl::Traits& traits) { traits.compute_units = 128; }};
  const Graph graph = convolution({1, 2048, 4, 4}, 64, {1, 1}, filter(1, 0));
  CHECK_THAT(rig.check(graph), mentions("add splits"));
  rig.options.workspace_limit = 1000;
  CHECK_THAT(rig.check(graph), !mentions("add splits"));
}

TEST_CASE("Winograd's algorithm on OpenCL gives the convolution", "[kernels]") {
  const auto [gpu_form, kernel, method] = GENERATE(table<bool, Index, std::string>({{true, 3, "F(2,3) in planes"},
                                                                                    {true, 3, "F(4,3) in planes"},
                                                                                    {true, 5, "F(4,5) in planes"},
                                                                                    {false, 3, "F(2,3) in planes"},
                                                                                    {false, 3, "F(4,3) in blocks"}}));
  const Rig rig{.gpu_form = gpu_form, .method = method, .tries_bad_values = true};
  const Graph graph = gpu_form ? convolution({1, 8, 7, 6}, 4, {kernel, kernel}, filter(1, 2))
                               : convolution({2, 10, 7, 9}, 6, {kernel, kernel}, filter(1, 2, 2, 2));
  CHECK_THAT(rig.check(graph), mentions(method));
}

TEST_CASE("Winograd's algorithm on OpenCL takes many patches, panels and groups") {
  const auto [gpu_form, method] = GENERATE(
      table<bool, std::string>({{true, "F(4,3) in planes"}, {false, "F(6,3) in planes"}, {false, "F(4,3) in blocks"}}));
  const Rig rig{.gpu_form = gpu_form, .method = method, .tries_bad_values = true};
  CHECK_THAT(rig.check(convolution({2, 42, 41, 38}, 150, {3, 3}, filter(1, 3, 2, 2))), mentions(method));
}

TEST_CASE("depthwise convolutions on OpenCL agree with the reference", "[kernels]") {
  const Rig rig = each_form();
  for (const auto& [kernel, geometry] : {std::pair{Shape{3, 3}, filter(1, 1, 1, 18)},
                                         {{3, 3}, {{1, 2}, {2, 1}, {2, 1}, 18}},
                                         {{2, 5}, {{2, 3}, {0, 4}, {1, 2}, 18}}}) {
    Sketch net(1);
    const ValueId y = net.convolve(net.input({2, 18, 4, 21}), 18, kernel, geometry);
    CHECK_THAT(rig.check(net.finish({net.relu(y)})), mentions("depthwise"));
  }
}

TEST_CASE("matrix products on OpenCL agree with the reference at any batch", "[kernels]") {
  Rig rig = each_form();
  rig.method = rig.gpu_form ? "vector product, split 4" : "vector product";
  for (const Index batch : {1, 2, 3}) {
    Sketch net(batch);
    const Index outputs = batch == 1 ? 261 : 9;
    const ValueId x = net.relu(net.input({batch, 43, 7}));
    const ValueId y = net.build.node(op::MatMul{}, {x, net.weights({301, outputs}), net.weights({outputs})});
    CHECK((rig.check(net.finish({net.relu(y)})).find("vector product") != std::string::npos) == (batch < 3));
  }
}

TEST_CASE("transposed convolutions and volumes run on OpenCL's tuned kernels") {
  Rig rig = each_form();
  rig.keeps_to_one_tile = true;
  Sketch net(1);
  const ValueId x = net.input({2, 6, 5, 4});
  const ValueId up =
      net.build.node(op::ConvTranspose{{{2, 3}, {1, 0}, {1, 2}, 2}}, {x, net.weights({6, 5, 4, 2}), net.weights({10})});
  const ValueId deep =
      net.build.node(op::Conv{{{1, 1, 1}, {1, 0, 1}, {1, 1, 1}}},
                     {net.build.reshape(x, 1, 1, {2, 3}), net.weights({5, 2, 3, 2, 2}), net.weights({5})});
  CHECK_THAT(rig.check(net.finish({net.relu(up), deep})), !mentions("plain filter") && !mentions("reference"));
}

TEST_CASE("weights that the net computes stay on the OpenCL device", "[kernels]") {
  const Rig rig = each_form();
  const op::Filter geometry{{2, 1}, {1, 2}, {1, 2}, 2, {{Function::kRelu}}};
  const Tensor x = random_tensor({2, 4, 4, 3}, 1);
  const auto check = [&](const Operator& op, const Shape& weights, Index outputs) {
    const std::vector inputs{x, random_tensor(weights, 2), random_tensor({outputs}, 3)};
    CHECK_THAT(rig.check(graph_of(op, inputs), inputs), mentions("plain filter"));
  };
  check(op::Conv{geometry}, {6, 2, 3, 2}, 6);
  check(op::ConvTranspose{geometry}, {4, 3, 3, 3}, 6);
  check(op::MatMul{2}, {12, 5}, 5);
}

TEST_CASE("recurrent cells on OpenCL agree with the reference", "[kernels]") {
  const Rig rig = each_form();
  const Tensor markers({3, 2}, {0, 1, 1, 1, 1, 0});
  const std::vector plain{random_tensor({3, 2, 8}, 1), markers, random_tensor({8, 8}, 2)};
  CHECK_THAT(rig.check(graph_of(op::Recurrent{}, plain), plain), mentions("tanh step"));
  const std::vector lstm{random_tensor({3, 2, 76}, 1), markers, random_tensor({76, 19}, 2),
                         random_tensor({1, 2, 19}, 3), random_tensor({1, 2, 19}, 4)};
  CHECK_THAT(rig.check(graph_of(op::Recurrent{op::Cell::kLstm}, lstm), lstm), mentions("lstm step"));
}

}  // namespace
}  // namespace netc::test
