#include "api/gradients.h"
#include "caffe/nets.h"
#include "cpu/harness.h"
#include "gradient/differences.h"
#include "opencl/harness.h"

namespace netc::test {
namespace {

struct FilterCase {
  Shape x;
  Index outputs = 1;
  Index kernel = 1;
  Index stride = 1;
  Index groups = 1;
  Index dilation = 1;
  Index sparse_side = -1;  // The input that a ReLU makes.
};

Graph filter_gradient_of(const FilterCase& c) {
  const Index pad = c.dilation * (c.kernel - 1) / 2;
  const auto narrowed = [&](Index size) { return (size + 2 * pad - c.dilation * (c.kernel - 1) - 1) / c.stride + 1; };
  Graph graph;
  Builder build(graph);
  Values sides{graph.add_input("x", c.x),
               graph.add_input("dy", {c.x[0], c.outputs, narrowed(c.x[2]), narrowed(c.x[3])})};
  if (c.sparse_side >= 0) sides[c.sparse_side] = build.apply(sides[c.sparse_side], Function::kRelu);
  const op::FilterGradient gradient{
      {c.kernel, c.kernel}, {c.stride, c.stride}, {pad, pad}, {c.dilation, c.dilation}, c.groups};
  graph.outputs.push_back({"dw", build.node(gradient, sides)});
  return graph;
}

Graph backward_of(const std::string& prototxt) {
  const Graph net = net_with_weights(prototxt);
  return gradient_graph(net, {names_of(net.outputs)});
}

Graph windows_backward(Index channels) {
  const auto pool = [](const char* name, std::string_view fields) {
    return layer(name, "Pooling", {"x"}, fmt::format("pooling_param {{ {} }}", fields));
  };
  return backward_of(input("x", {2, channels, 6, 7}) + pool("max", "kernel_size: 3 stride: 2") +
                     pool("gaps", "kernel_size: 2 stride: 3") +
                     pool("mean", "pool: AVE kernel_size: 3 stride: 2 pad: 1") +
                     layer("lrn", "LRN", {"x"}, "lrn_param { alpha: 2 }") +
                     layer("other", "LRN", {"x"}, "lrn_param { alpha: 2 beta: 0.6 local_size: 3 }"));
}

TEST_CASE("each kernel for the gradient of weights agrees with the reference", "[gradient]") {
  KernelNames kernels;
  for (const FilterCase& c : std::vector<FilterCase>{{{2, 3, 31, 29}, 20, 7, 2},
                                                     {{1, 6, 9, 8}, 10, 3, 2, 2, 2},
                                                     {{2, 35, 5, 6}, 70, 3, 2},
                                                     {{8, 300, 1, 1}, 270},
                                                     {{3, 19, 24, 23}, 35},
                                                     {{2, 20, 9, 9}, 21, 1, 2},
                                                     {{2, 37, 9, 11}, 130, 1, 1, 1, 1, 0},
                                                     {{2, 275, 9, 11}, 21, 1, 1, 1, 1, 1},
                                                     {{2, 70, 13, 14}, 67, 3},
                                                     {{1, 64, 15, 13}, 64, 5, 1, 2},
                                                     {{2, 33, 12, 13}, 48, 3, 1, 1, 2},
                                                     {{2, 16, 48, 48}, 32, 3},
                                                     {{3, 37, 9, 8}, 37, 3, 1, 37},
                                                     {{1, 140, 7, 8}, 140, 5, 2, 140, 2}}) {
    INFO(to_string(c.x) << " to " << c.outputs << " with a kernel of " << c.kernel);
    // The sums run over the whole image, so the taps of a filter share an outlier's rounding.
    check_against_reference(filter_gradient_of(c), kernels, {.tries_outliers = false});
  }
  for (const char* kernel : {"direct gradient 7x7", "direct gradient 1x1", "zero-skipping gradient 1x1",
                             "winograd gradient F(3,", "winograd gradient F(5,", "depthwise gradient 3x3"}) {
    INFO(kernel);
    CHECK(std::ranges::any_of(kernels, [&](const std::string& name) { return name.starts_with(kernel); }));
  }
  CHECK_FALSE(kernels.contains("reference"));
}

TEST_CASE("the gradients of pooling and LRN agree with the reference", "[gradient]") {
  for (const Index channels : {1, 19, 83}) {
    const KernelNames kernels = check_against_reference(windows_backward(channels));
    CHECK(kernels.contains("lrn gradient"));
    CHECK_FALSE(kernels.contains("reference"));
  }
}

TEST_CASE("a net with a residual and an inception runs backward on every device", "[gradient]") {
  const auto conv = [](const std::string& name, const std::string& bottom, std::string_view fields) {
    return layer(name, "Convolution", {bottom}, fmt::format("convolution_param {{ num_output: 20 {} }}", fields)) +
           in_place(name + " norm", "BatchNorm", name) +
           in_place(name + " scale", "Scale", name, "scale_param { bias_term: true }");
  };
  const Graph both =
      backward_of(input("x", {3, 3, 20, 21}) + conv("stem", "x", "kernel_size: 5 stride: 2 pad: 1") +
                  in_place("relu", "ReLU", "stem") + conv("a", "stem", "kernel_size: 3 pad: 1") +
                  layer("sum", "Eltwise", {"a", "stem"}) + in_place("relu 2", "ReLU", "sum") +
                  conv("b", "sum", "kernel_size: 1 stride: 2") + conv("c", "sum", "kernel_size: 3 stride: 2 pad: 1") +
                  layer("all", "Concat", {"b", "c"}) +
                  layer("fc", "InnerProduct", {"all"}, "inner_product_param { num_output: 7 }"));
  CHECK_FALSE(check_against_reference(both).contains("reference"));
  CHECK_THAT(Rig{}.check(both), !mentions("reference"));
}

TEST_CASE("OpenCL's gradient kernels agree with the reference", "[gradient][kernels]") {
  const Rig rig = each_form();
  CHECK_THAT(rig.check(filter_gradient_of({{2, 10, 7, 6}, 18, 3, 2, 2, 2})), mentions("direct gradient 3x3"));
  CHECK_THAT(rig.check(filter_gradient_of({{2, 5, 17, 16}, 9})), mentions("direct gradient 1x1"));
  CHECK_THAT(rig.check(filter_gradient_of({{2, 19, 5, 4}, 19, 3, 1, 19})), mentions("depthwise gradient"));
  CHECK_THAT(rig.check(windows_backward(5)), mentions("lrn gradient") && !mentions("reference"));
}

}  // namespace
}  // namespace netc::test
