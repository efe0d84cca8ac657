#include "caffe/nets.h"
#include "gradient/differences.h"
#include "graph/builder.h"
#include "graph/statistics.h"

namespace netc::test {
namespace {

const Shape kSmallImages{2, 4, 5, 4};

// One layer, with an input of each shape.
void check_slopes(std::string_view type, std::string_view parameters, const std::vector<Shape>& shapes = {kSmallImages},
                  const std::vector<Tensor>& given = {}) {
  INFO(type << " " << parameters);
  std::string net;
  std::vector<std::string> bottoms;
  for (const Shape& shape : shapes) net += input(bottoms.emplace_back(fmt::format("x{}", bottoms.size())), shape);
  check_by_differences(net_with_weights(net + layer("y", type, bottoms, parameters)), given);
}

TEST_CASE("the gradients of convolutions are their finite differences", "[gradient]") {
  for (const char* type : {"Convolution", "Deconvolution"}) {
    const auto check_filter = [&](std::string_view fields, const Shape& shape = kSmallImages) {
      check_slopes(type, fmt::format("convolution_param {{ {} }}", fields), {shape});
    };
    check_filter("num_output: 3 kernel_size: 3 pad: 1");
    check_filter("num_output: 3 kernel_size: 1 stride: 2 bias_term: false");
    check_filter("num_output: 2 kernel_size: 3 stride: 3 pad: 1", {1, 2, 6, 8});
    check_filter("num_output: 2 kernel_size: 2 stride: 3", {1, 2, 7, 6});
    check_filter("num_output: 2 kernel_size: 1 pad: 1");
    check_filter("num_output: 6 kernel_h: 3 kernel_w: 2 stride_h: 2 stride_w: 1 pad_h: 2 pad_w: 0 group: 2");
    check_filter("num_output: 4 kernel_size: 3 dilation: 2 pad: 2 stride: 2 group: 4");
    check_filter("num_output: 2 kernel_size: 3 stride: 2 pad: 1", {2, 3, 8});
    check_filter("num_output: 2 kernel_size: 2 stride: 2 pad: 1", {1, 2, 3, 4, 3});
    check_filter("num_output: 2 kernel_size: 2 axis: 2", {2, 2, 2, 3, 3});
  }
}

TEST_CASE("the gradients of products with a matrix are their finite differences", "[gradient]") {
  check_slopes("InnerProduct", "inner_product_param { num_output: 3 }");
  check_slopes("InnerProduct", "inner_product_param { num_output: 3 transpose: true }");
  check_slopes("InnerProduct", "inner_product_param { num_output: 3 axis: 2 bias_term: false }");
  check_slopes("Embed", "embed_param { num_output: 3 input_dim: 4 }", {{2, 2}}, {Tensor({2, 2}, {3, 0, 3, 1})});
}

TEST_CASE("the gradients of pooling are its finite differences", "[gradient]") {
  for (const char* method : {"MAX", "AVE"}) {
    for (const char* window :
         {"kernel_size: 2 stride: 2", "kernel_size: 3 stride: 2 pad: 1", "kernel_size: 2 stride: 3",
          "kernel_h: 3 kernel_w: 2", "kernel_size: 2 stride: 2 round_mode: FLOOR", "global_pooling: true"})
      check_slopes("Pooling", fmt::format("pooling_param {{ pool: {} {} }}", method, window));
  }
}

TEST_CASE("the gradients of activations are their finite differences", "[gradient]") {
  for (const char* type : {"ReLU", "Sigmoid", "TanH", "BNLL", "AbsVal", "ELU", "Exp", "PReLU", "Dropout"})
    check_slopes(type, "");
  check_slopes("ReLU", "relu_param { negative_slope: 0.2 }");
  check_slopes("ReLU", "relu_param { negative_slope: -0.5 }");
  check_slopes("Clip", "clip_param { min: -0.25 max: 0.5 }");
  check_slopes("PReLU", "prelu_param { channel_shared: true }");
  check_slopes("Swish", "swish_param { beta: 1.5 }");
  check_slopes("Power", "power_param { power: -1.5 scale: 0.5 shift: 2 }");
  check_slopes("Log", "log_param { base: 2 shift: 2 }");
}

TEST_CASE("the gradients of normalisations are their finite differences", "[gradient]") {
  check_slopes("LRN", "lrn_param { local_size: 3 alpha: 2 k: 2 }");
  check_slopes("LRN", "lrn_param { local_size: 9 alpha: 2 beta: 0.5 }");
  check_slopes("LRN", "lrn_param { local_size: 3 alpha: 2 norm_region: WITHIN_CHANNEL }");
  check_slopes("BatchNorm", "batch_norm_param { use_global_stats: true }");
  check_slopes("BatchNorm", "batch_norm_param { use_global_stats: false }");
  check_slopes("BatchNorm", "batch_norm_param { use_global_stats: false }", {{8, 12}});
  check_slopes("BN", "bn_param { bn_mode: LEARN }");
  check_slopes("MVN", "");
  check_slopes("Normalize", "norm_param { across_spatial: false channel_shared: false }");
  check_slopes("Softmax", "");
  check_slopes("Softmax", "softmax_param { axis: -1 }");
}

TEST_CASE("batch statistics and the Scale after them have the gradients of their finite differences", "[gradient]") {
  const std::string norm =
      input("x", kSmallImages) + layer("n", "BatchNorm", {"x"}, "batch_norm_param { use_global_stats: false }");
  const std::string scale = layer("y", "Scale", {"n"}, "scale_param { bias_term: true }");
  check_by_differences(net_with_weights(norm + scale));
  check_by_differences(net_with_weights(norm + scale + layer("z", "Eltwise", {"y", "n", "x"})));
}

TEST_CASE("the gradients of a norm of each activation and of a log softmax are their finite differences",
          "[gradient]") {
  Graph net;
  Builder build(net);
  const ValueId x = net.add_input("x", {6, 3, 2, 2});
  net.outputs = {{"norm", standardize_over(build, x, {0}, 1e-5F)},
                 {"log", build.apply(build.node(op::Softmax{}, {x}), Function::kLog)}};
  check_by_differences(net);
}

TEST_CASE("the gradients of arithmetic are its finite differences", "[gradient]") {
  const std::vector<Shape> three(3, {2, 3, 2, 4});
  check_slopes("Eltwise", "eltwise_param { coeff: [2, -1, 1] }", three);
  check_slopes("Eltwise", "eltwise_param { operation: PROD }", three);
  check_slopes("Eltwise", "eltwise_param { operation: MAX }", three);
  check_slopes("Scale", "scale_param { bias_term: true }");
  check_slopes("Scale", "scale_param { axis: 2 num_axes: 2 bias_term: true }");
  check_slopes("Scale", "scale_param { num_axes: 0 }");
  check_slopes("Scale", "scale_param { axis: 0 }", {kSmallImages, {2, 4}});
  check_slopes("Scale", "scale_param { bias_term: true }", {kSmallImages, {4}});
  check_slopes("Bias", "");
  check_slopes("Axpy", "", {{2, 4, 1, 1}, kSmallImages, kSmallImages});
  for (const char* operation : {"SUM", "ASUM", "SUMSQ", "MEAN"})
    check_slopes("Reduction", fmt::format("reduction_param {{ operation: {} axis: 2 coeff: 2 }}", operation));
}

TEST_CASE("the gradients of movements are their finite differences", "[gradient]") {
  check_slopes("Concat", "", {{2, 3, 2, 2}, {2, 1, 2, 2}, {2, 2, 2, 2}});
  check_slopes("Concat", "concat_param { axis: 0 }", {{2, 3}, {1, 3}});
  check_slopes("Slice", "top: 'z' slice_param { slice_point: 1 }");
  check_slopes("Split", "top: 'z'");
  check_slopes("Flatten", "");
  check_slopes("Permute", "permute_param { order: [0, 2, 3, 1] }");
  check_slopes("ShuffleChannel", "shuffle_channel_param { group: 2 }");
  check_slopes("Crop", "crop_param { offset: 1 }", {kSmallImages, {2, 4, 3, 2}}, {ramp({2, 4, 3, 2})});
}

TEST_CASE("the gradients of losses are their finite differences", "[gradient]") {
  const std::vector<Shape> shapes{{2, 3, 1, 2}, {2, 1, 1, 2}};
  const Tensor labels(shapes[1], {0, 2, 1, 2});
  check_slopes("SoftmaxWithLoss", "", shapes, {labels});
  check_slopes("SoftmaxWithLoss", "top: 'p' loss_param { ignore_label: 1 }", shapes, {labels});
  check_slopes("SoftmaxWithLoss", "loss_param { normalization: BATCH_SIZE }", shapes, {labels});
  check_slopes("EuclideanLoss", "", {{3, 4}, {3, 4}});
  check_slopes("SigmoidCrossEntropyLoss", "", {{2, 2}, {2, 2}}, {Tensor({2, 2}, {0, 1, 1, 0})});
}

TEST_CASE("gradients add up over branches, and reach the weights that fusion folds", "[gradient]") {
  const auto branch = [](const std::string& name, std::string_view fields) {
    return layer(name, "Convolution", {"x"}, fmt::format("convolution_param {{ num_output: 3 {} }}", fields)) +
           in_place(name + " norm", "BatchNorm", name) +
           in_place(name + " scale", "Scale", name, "scale_param { bias_term: true }");
  };
  check_by_differences(net_with_weights(
      input("x", {2, 2, 4, 5}) + branch("a", "kernel_size: 1 stride: 2") +
      branch("b", "kernel_size: 1 stride: 2 bias_term: false") + branch("c", "kernel_size: 3 pad: 1 stride: 2") +
      layer("sum", "Eltwise", {"a", "b"}) + in_place("bend", "BNLL", "sum") +
      layer("all", "Concat", {"sum", "c", "a"}) + in_place("norm", "BatchNorm", "all") +
      in_place("scale", "Scale", "all", "scale_param { bias_term: true }") +
      layer("pool", "Pooling", {"all"}, "pooling_param { pool: AVE global_pooling: true }") +
      layer("fc", "InnerProduct", {"pool"}, "inner_product_param { num_output: 2 }")));
}

}  // namespace
}  // namespace netc::test
