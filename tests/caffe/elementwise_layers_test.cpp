#include <cmath>

#include "nets.h"

namespace netc::test {
namespace {

TEST_CASE("Caffe's activations read their parameters") {
  const Tensor x({1, 3}, {-2, 0.5F, 8});
  const auto check = [&](const char* type, const char* parameters, const std::vector<float>& y) {
    check_layer(type, parameters, {x}, {Tensor({1, 3}, y)});
  };
  check("ReLU", "relu_param { negative_slope: 0.1 }", {-0.2F, 0.5F, 8});
  check("ReLU6", "", {0, 0.5F, 6});
  check("ReLU6", "relu6_param { negative_slope: 0.5 }", {-1, 0.5F, 6});
  check("Insanity", "", {-0.4F * std::log(2.0F), 0.5F, 8});
  check("Insanity", "insanity_param { lb: 1 ub: 3 }", {-std::log(3.0F), 0.5F, 8});
  check("AbsVal", "", {2, 0.5F, 8});
  check("Clip", "clip_param { min: -1 max: 1 }", {-1, 0.5F, 1});
  check("Threshold", "threshold_param { threshold: 0.5 }", {0, 0, 1});
  check("Power", "power_param { power: 2 scale: 2 shift: 1 }", {9, 4, 289});
  check("Exp", "exp_param { base: 4 shift: -8 }", {std::pow(4.0F, -10.0F), std::pow(4.0F, -7.5F), 1});
  check("Log", "log_param { base: 2 scale: 2 shift: 8 }", {2, std::log2(9.0F), std::log2(24.0F)});
  check("ELU", "elu_param { alpha: 2 }", {2 * (std::exp(-2.0F) - 1), 0.5F, 8});
  check("Swish", "swish_param { beta: 0 }", {-1, 0.25F, 4});
  check("Dropout", "dropout_param { dropout_ratio: 0.25 }", {-2, 0.5F, 8});
  check("Dropout", "dropout_param { dropout_ratio: 0.25 scale_train: false }", {-1.5F, 0.375F, 6});
  const Tensor zero({1}, {0.0F});
  check_layer("Sigmoid", "", {zero}, {Tensor({1}, {0.5F})});
  check_layer("BNLL", "", {zero}, {Tensor({1}, {std::log(2.0F)})});
  check_layer("TanH", "", {Tensor({1}, {std::log(2.0F)})}, {Tensor({1}, {0.6F})});
}

TEST_CASE("PReLU has a slope for each channel, or one of rank 0") {
  const Tensor x({1, 2, 2}, {-1, 1, -2, 2});
  check_layer("PReLU", "", {x}, {Tensor({1, 2, 2}, {-3, 1, 1, 2})}, {Tensor({2}, {3, -0.5F})});
  check_layer("PReLU", "prelu_param { channel_shared: true }", {x}, {Tensor({1, 2, 2}, {-3, 1, -6, 2})},
              {Tensor({}, {3})});
}

TEST_CASE("Eltwise keeps its operation and every coefficient") {
  const std::vector<Tensor> x = {Tensor({2}, {2, -4}), Tensor({2}, {1, 3}), Tensor({2}, {5, -1})};
  check_layer("Eltwise", "eltwise_param { coeff: [0.5, 2, -1] }", x, {Tensor({2}, {-2, 5})});
  check_layer("Eltwise", "eltwise_param { operation: PROD }", x, {Tensor({2}, {10, 12})});
  check_layer("Eltwise", "eltwise_param { operation: MAX }", x, {Tensor({2}, {5, 3})});
}

TEST_CASE("Eltwise never broadcasts, even at a new input size") {
  Graph graph = NetFiles{input("a", {2, 3}) + input("b", {2, 3}) + layer("sum", "Eltwise", {"a", "b"})}.import().graph;
  CHECK_THAT(error_of([&] { resize_inputs(graph, std::vector<Shape>{{2, 3}, {1, 3}}); }), mentions("layer 'sum'"));
}

TEST_CASE("Scale, Bias and Axpy line their operands up from an axis") {
  const Tensor x({1, 2, 2}, {1, 2, 3, 4});
  const Tensor pair({2}, {10, 100});
  check_layer("Scale", "scale_param { bias_term: true }", {x}, {Tensor({1, 2, 2}, {11, 21, 302, 402})},
              {pair, Tensor({2}, {1, 2})});
  check_layer("Scale", "scale_param { axis: -1 }", {x}, {Tensor({1, 2, 2}, {10, 200, 30, 400})}, {pair});
  check_layer("Scale", "scale_param { num_axes: 0 }", {x}, {Tensor({1, 2, 2}, {2, 4, 6, 8})}, {Tensor({}, {2})});
  check_layer("Scale", "scale_param { bias_term: true }", {x, pair}, {Tensor({1, 2, 2}, {20, 30, 400, 500})}, {pair});
  check_layer("Bias", "bias_param { num_axes: -1 }", {x}, {Tensor({1, 2, 2}, {1, 3, 5, 7})}, {ramp({2, 2})});
  const Tensor planes = x.reshaped({1, 2, 1, 2});
  check_layer("Axpy", "", {pair.reshaped({1, 2, 1, 1}), planes, planes}, {Tensor({1, 2, 1, 2}, {11, 22, 303, 404})});
}

TEST_CASE("Reduction covers the axes from its own on") {
  const Tensor x({2, 2}, {1, -2, 3, 4});
  check_layer("Reduction", "", {x}, {Tensor({}, {6})});
  check_layer("Reduction", "reduction_param { operation: ASUM axis: 1 coeff: 2 }", {x}, {Tensor({2}, {6, 14})});
  check_layer("Reduction", "reduction_param { operation: SUMSQ axis: -1 }", {x}, {Tensor({2}, {5, 25})});
  check_layer("Reduction", "reduction_param { operation: MEAN }", {x}, {Tensor({}, {1.5F})});
}

TEST_CASE("ArgMax has Caffe's shapes, and gives ties to the higher index") {
  const Tensor x({1, 2, 1, 2}, {5, 1, 5, 3});
  check_layer("ArgMax", "", {x}, {Tensor({1, 1, 1, 1}, {2})});
  check_layer("ArgMax", "argmax_param { top_k: 2 out_max_val: true }", {x.reshaped({1, 4})},
              {Tensor({1, 2, 2}, {2, 0, 5, 5})});
  check_layer("ArgMax", "argmax_param { axis: 3 out_max_val: true }", {x}, {Tensor({1, 2, 1, 1}, {5, 5})});
}

TEST_CASE("Softmax treats each item of a batch apart") {
  check_layer("Softmax", "", {Tensor({2, 2}, {0, std::log(3.0F), 7, 7})}, {Tensor({2, 2}, {0.25F, 0.75F, 0.5F, 0.5F})});
}

}  // namespace
}  // namespace netc::test
