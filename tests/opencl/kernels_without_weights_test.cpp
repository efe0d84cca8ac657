#include <cmath>

#include "opencl/harness.h"
#include "runtime/runner.h"
#include "support/catch.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

void check_on_device(const Rig& rig, const Operator& op, const std::vector<Tensor>& inputs, float tolerance = 1e-4F) {
  INFO(operator_name(op) << " of " << to_string(inputs[0].shape()));
  CHECK_THAT(rig.check(graph_of(op, inputs), inputs, tolerance), !mentions("reference"));
}

void check_on_images(const Rig& rig, const Operator& op) {
  check_on_device(rig, op, {random_tensor({2, 19, 5, 6}, 1)});
}

TEST_CASE("pooling on OpenCL agrees with the reference", "[kernels]") {
  const Rig rig = each_form();
  for (const auto method : {op::Pooling::kMax, op::Pooling::kAverage}) {
    check_on_images(rig, op::Pool{method, {3, 3}, {2, 2}, {1, 1}});
    check_on_images(rig, op::Pool{method, {2, 2}, {2, 2}, {0, 0}});
    check_on_images(rig, op::Pool{method, {5, 2}, {3, 1}, {3, 0}, false});
    check_on_images(rig, op::Pool{.method = method, .bins = 1});
  }
  check_on_images(rig, op::Pool{op::Pooling::kMax, {1, 1}, {3, 3}, {0, 0}});
  check_on_images(rig, op::Pool{.kernel = {3, 3}, .strides = {2, 2}, .pads = {1, 0}, .mask = true});
}

TEST_CASE("LRN and resizing on OpenCL agree with the reference", "[kernels]") {
  const Rig rig = each_form();
  check_on_images(rig, op::Lrn{5, 0.7F, 0.75F, 2});
  check_on_device(rig, op::Lrn{61, 3, 0.6F, 1}, {random_tensor({1, 30, 2, 2}, 1)});
  check_on_images(rig, op::Resize{.zoom = 2});
  check_on_images(rig, op::Resize{.sampling = op::Sampling::kBilinear, .size = {3, 11}});
}

TEST_CASE("softmax and sums on OpenCL agree with the reference along any axes", "[kernels]") {
  const Rig rig = each_form();
  const std::vector x{random_tensor({3, 150, 2}, 1, -90, 90)};
  for (const Index axis : {0, 1, 2}) {
    check_on_device(rig, op::Softmax{axis}, x);
    check_on_device(rig, op::Reduce{op::Reduction::kSum, {axis}}, x);
  }
  check_on_device(rig, op::Softmax{1}, {random_tensor({3, 41}, 1)});
  check_on_device(rig, op::Softmax{0}, {random_tensor({6}, 1)});
  check_on_images(rig, op::Reduce{op::Reduction::kMean, {0, 2}, false});
  check_on_images(rig, op::Reduce{op::Reduction::kMean, {0, 1, 2, 3}});
}

TEST_CASE("long sums on OpenCL keep their digits") {
  const Rig rig = each_form();
  check_on_device(rig, op::Reduce{op::Reduction::kMean, {0}}, {Tensor::filled({2'000'000}, 0.1F)}, 2e-5F);
  check_on_device(rig, op::Pool{.method = op::Pooling::kAverage, .bins = 1}, {Tensor::filled({1, 1, 700, 700}, 0.1F)},
                  2e-5F);
}

TEST_CASE("each function on OpenCL agrees with the reference, on extreme values too") {
  const Rig rig = each_form();
  for (auto function = Function::kLinear; !Step{function}.has_operand();
       function = Function(static_cast<int>(function) + 1)) {
    for (const float alpha : {0.0F, -0.5F, 2.0F, 3.0F}) {
      INFO(names(function)[static_cast<int>(function)] << " with alpha " << alpha);
      for (const Tensor& x :
           {random_tensor({37}, 1, -6, 6), Tensor({3}, {1e-4F, 0, -1e-4F}), Tensor({2}, {80, -1e6F})}) {
        check_on_device(rig, op::Elementwise{{{function, alpha, 3}}}, {x});
      }
    }
  }
}

TEST_CASE("long chains of steps on OpenCL agree with the reference, however their operands repeat", "[kernels]") {
  const Rig rig = each_form();
  Sketch net(1);
  const ValueId x = net.build.node(op::Resize{}, {net.input({2, 7, 3, 6})});  // This leaves the channels last.
  const auto operand = [&](Shape of) { return net.build.constant(random_tensor(std::move(of), 3, 0.5F, 2)); };
  ValueId y = net.build.combine(x, Function::kDiv, operand({7}), 1);
  y = net.build.broadcast(y, Function::kAdd, operand({2, 1, 3, 6}), -2);
  y = net.build.combine(net.build.apply(y, Function::kTanh), Function::kPrelu, operand({}));
  y = net.build.combine(net.build.apply(y, Function::kSigmoid), Function::kMax, x);
  y = net.build.combine(y, Function::kMul, operand({7, 3}), 1);
  rig.check(net.finish({y, net.build.combine(y, Function::kEqual, y)}));
}

TEST_CASE("moving values about on OpenCL agrees with the reference", "[kernels]") {
  const Rig rig = each_form();
  check_on_images(rig, op::Transpose{{3, 1, 0, 2}});
  check_on_images(rig, op::Crop{1, {2, 1, 2}, {0, 2, 0}});
  for (const auto mode : {op::Padding::kConstant, op::Padding::kReflect, op::Padding::kEdge})
    check_on_images(rig, op::Pad{1, {2, 1, 2}, {1, 2, 0}, mode, 0.5F});
  check_on_device(rig, op::Transpose{{5, 3, 1, 4, 2, 0}}, {random_tensor({2, 3, 2, 3, 2, 3}, 1)});
  for (const Index axis : {1, 3}) check_on_device(rig, op::Concat{axis}, {ramp({2, 5, 3, 2}), ramp({2, 5, 3, 2})});
}

TEST_CASE("operators with indices on OpenCL agree exactly with the reference", "[kernels]") {
  const Rig rig = each_form();
  for (const Index k : {1, 4, 23}) check_on_device(rig, op::TopK{1, k}, {random_tensor({2, 23, 3}, 1)}, 0);
  check_on_device(rig, op::TopK{1, 4}, {Tensor({2, 4}, {1, NAN, INFINITY, -INFINITY, 2, 2, 0, 2})}, 0);
  check_on_device(rig, op::Gather{1}, {ramp({2, 5, 19}), Tensor({2, 2}, {4, 0, 2.7F, -0.5F})}, 0);
  check_on_device(rig, op::Scatter{.size = {3, 4}}, {ramp({2, 3, 5, 4}), random_tensor({2, 3, 5, 4}, 1, 0, 11.9F)}, 0);
  check_on_device(rig, op::NonZero{}, {Tensor({5}, {0, 3, 0, -1, 0})}, 0);
  check_on_device(rig, op::NonZero{}, {Tensor::filled({2}, 0)}, 0);
}

TEST_CASE("regions are pooled on OpenCL as in the reference", "[kernels]") {
  const Rig rig = each_form();
  const Tensor regions({4, 5}, {0, 0, 0, 27, 19, 1, 5, 3, 14, 17, 1, -9, 8, 90, 9, 0, 70, 70, 80, 80});
  for (const bool sensitive : {false, true}) {
    check_on_device(rig, op::RoiPool{{3, 3}, 0.25F, sensitive}, {random_tensor({2, 18, 5, 7}, 1), regions});
  }
}

TEST_CASE("an index out of range on OpenCL gives the reference's error, and the next run is sound", "[kernels]") {
  const Rig rig = each_form();
  const auto check = [&](const Operator& op, const Tensor& x, const Shape& shape, const std::string& cause) {
    const std::vector good{x, Tensor::filled(shape, 0)};
    Runner runner(graph_of(op, good), rig.backend());
    for (const float bad : {-1.0F, 4.0F, NAN}) {
      CHECK_THROWS_WITH(runner.run(std::vector{x, Tensor::filled(shape, bad)}), mentions(cause));
    }
    CHECK_NOTHROW(runner.run(good));
  };
  check(op::Gather{0}, ramp({4, 3}), {2}, "is outside 0 to 3");
  check(op::Scatter{.size = {2, 2}}, ramp({1, 2, 1, 1}), {1, 2, 1, 1}, "its mask holds the position");
  check(op::RoiPool{{1, 1}}, ramp({4, 1, 2, 2}), {1, 5}, "a region names the item");
}

}  // namespace
}  // namespace netc::test
