#include <limits>

#include "nets.h"

namespace netc::test {
namespace {

TEST_CASE("a convolution's repeated fields list the height first") {
  const Tensor x = ramp({1, 1, 2, 3});
  const Tensor y({1, 1, 2, 3}, {100, 210, 21, 430, 543, 54});
  const Tensor filter({1, 1, 1, 3}, {1, 10, 100});
  check_layer("Convolution", "convolution_param { num_output: 1 bias_term: false kernel_size: [1, 3] pad: [0, 1] }",
              {x}, {y}, {filter});
  check_layer("Convolution", "convolution_param { num_output: 1 bias_term: false kernel_h: 1 kernel_w: 3 pad_w: 1 }",
              {x}, {y}, {filter});
}

TEST_CASE("a convolution has as many spatial axes as follow its channel axis") {
  const std::vector<Tensor> weights = {Tensor({1, 1, 2}, {1, 10}), Tensor({1}, {0.5F})};
  check_layer("Convolution", "convolution_param { num_output: 1 kernel_size: 2 dilation: 2 axis: 2 }",
              {ramp({1, 1, 1, 4})}, {Tensor({1, 1, 1, 2}, {20.5F, 31.5F})}, weights);
}

TEST_CASE("a deconvolution's weights run input channel first, within each group") {
  check_layer("Deconvolution", "convolution_param { num_output: 4 group: 2 kernel_size: 1 bias_term: false }",
              {Tensor({1, 4, 1, 1}, {1, 10, 100, 1000})}, {Tensor({1, 4, 1, 1}, {20, 31, 6400, 7500})},
              {ramp({4, 2, 1, 1})});
}

TEST_CASE("ConvolutionDepthwise ignores group and num_output") {
  check_layer("ConvolutionDepthwise", "convolution_param { num_output: 7 kernel_size: 1 bias_term: false }",
              {Tensor({1, 2, 1, 1}, {1, 10})}, {Tensor({1, 2, 1, 1}, {2, 30})}, {Tensor({2, 1, 1, 1}, {2, 3})});
}

TEST_CASE("Im2col lists each channel's window in turn") {
  check_layer("Im2col", "convolution_param { kernel_h: 1 kernel_w: 2 }", {ramp({1, 2, 1, 3})},
              {Tensor({1, 4, 1, 2}, {0, 1, 1, 2, 3, 4, 4, 5})});
}

TEST_CASE("InnerProduct's weights are outputs x inputs unless transposed, and Embed looks rows up") {
  const Tensor x({1, 2}, {1, 10});
  const std::vector<Tensor> weights = {ramp({2, 2}), Tensor({2}, {100, 200})};
  check_layer("InnerProduct", "inner_product_param { num_output: 2 }", {x}, {Tensor({1, 2}, {110, 232})}, weights);
  check_layer("InnerProduct", "inner_product_param { num_output: 2 transpose: true }", {x},
              {Tensor({1, 2}, {120, 231})}, weights);
  check_layer("Embed", "embed_param { num_output: 2 input_dim: 2 }", {Tensor({2}, {1, 0})},
              {Tensor({2, 2}, {102, 203, 100, 201})}, weights);
}

Shape pooled_shape(Index side, const std::string& parameters) {
  const Graph graph =
      NetFiles{input("x", {1, 1, side, side}) + layer("y", "Pooling", {"x"}, "pooling_param { " + parameters + " }")}
          .import()
          .graph;
  return graph.shape(graph.outputs[0].value);
}

TEST_CASE("pooling rounds up unless either spelling says otherwise") {
  CHECK(pooled_shape(8, "kernel_size: 3 stride: 2") == Shape{1, 1, 4, 4});
  CHECK(pooled_shape(8, "kernel_size: 3 stride: 2 pad: 1") == Shape{1, 1, 5, 5});
  CHECK(pooled_shape(8, "kernel_size: 3 stride: 2 round_mode: FLOOR") == Shape{1, 1, 3, 3});
  CHECK(pooled_shape(8, "kernel_size: 3 stride: 2 ceil_mode: false") == Shape{1, 1, 3, 3});
  CHECK(pooled_shape(5, "kernel_size: 2 stride: 2 pad: 1") == Shape{1, 1, 3, 3});
}

TEST_CASE("padding counts in an average, and never wins a maximum") {
  const Tensor x = Tensor::filled({1, 1, 1, 3}, -9);
  check_layer("Pooling", "pooling_param { pool: AVE kernel_size: 3 pad: 1 }", {x},
              {Tensor({1, 1, 1, 3}, {-2, -3, -2})});
  check_layer("Pooling", "pooling_param { kernel_size: 3 pad: 1 }", {x}, {x});
  check_layer("Pooling", "pooling_param { pool: STOCHASTIC global_pooling: true }", {Tensor({1, 1, 1, 2}, {1, 3})},
              {Tensor({1, 1, 1, 1}, {2.5F})});
}

TEST_CASE("a pooling window wholly outside its input stays, with a warning") {
  const NetFiles net{input("x", {1, 1, 1, 2}) +
                     layer("y", "Pooling", {"x"}, "pooling_param { kernel_size: 1 stride: 2 }")};
  CHECK(values_of(net.run({ramp({1, 1, 1, 2})})[0]) == std::vector{0.0F, std::numeric_limits<float>::lowest()});
  CHECK_THAT(net.import().notes.at(0).describe(as_flag), mentions("layer 'y'") && mentions("outside"));
}

TEST_CASE("SPP joins its levels") {
  check_layer("SPP", "spp_param { pyramid_height: 2 }", {ramp({1, 1, 4, 4})}, {Tensor({1, 5}, {15, 5, 7, 13, 15})});
}

TEST_CASE("Interp aligns the corners, at a size from factors, numbers or a second bottom") {
  const Tensor x({1, 1, 1, 2}, {0.0F, 4});
  const Tensor y({1, 1, 1, 3}, {0.0F, 2, 4});
  check_layer("Interp", "interp_param { zoom_factor: 2 height: 9 width: 9 }", {x}, {y});
  check_layer("Interp", "interp_param { height: 1 width: 3 }", {x}, {y});
  check_layer("Interp", "", {x, y}, {y});
  check_layer("Interp", "interp_param { shrink_factor: 2 }", {y}, {x});
  check_layer("Interp", "interp_param { zoom_factor: 1 pad_beg: -1 pad_end: -1 }", {ramp({1, 1, 3, 3})},
              {Tensor({1, 1, 1, 1}, {4})});
}

TEST_CASE("Interp does not ignore use_blob_size") {
  const std::string interp = layer("y", "Interp", {"x"}, "interp_param { zoom_factor: 2 use_blob_size: true }");
  CHECK_THAT(NetFiles{input("x", {1, 1, 2, 2}) + interp}.error(), mentions("second bottom"));
}

TEST_CASE("Upsample repeats pixels, or scatters them by a mask") {
  const Tensor x({1, 1, 1, 2}, {7, 9});
  check_layer("Upsample", "", {x}, {x});
  check_layer("Upsample", "upsample_param { scale: 2.0 }", {x}, {Tensor({1, 1, 2, 4}, {7, 7, 9, 9, 7, 7, 9, 9})});
  const Tensor mask({1, 1, 1, 2}, {4, 2});
  check_layer("Upsample", "", {x, mask}, {Tensor({1, 1, 2, 4}, {0, 0, 9, 0, 7, 0, 0, 0})});
  check_layer("Upsample", "upsample_param { pad_out_w: true }", {x, mask}, {Tensor({1, 1, 2, 3}, {0, 0, 9, 0, 7, 0})});
  const NetFiles small{input("x", x.shape()) + input("m", x.shape()) +
                       layer("y", "Upsample", {"x", "m"}, "upsample_param { upsample_h: 2 upsample_w: 2 }")};
  CHECK_THAT(error_of([&] { small.run({x, mask}); }), mentions("position 4"));
}

}  // namespace
}  // namespace netc::test
