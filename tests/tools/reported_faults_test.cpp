#include <cmath>

#include "caffe/nets.h"
#include "netc/session.h"
#include "support/scratch_folder.h"

// Faults of other Caffe readers that show only after fusion, on a device, or in a second run.
namespace netc::test {
namespace {

// The calling test runs once for each device.
Session open_net(const std::string& prototxt, const std::string& caffemodel = {}) {
  const ScratchFolder folder;
  folder.write("net.prototxt", prototxt);
  if (!caffemodel.empty()) folder.write("net.caffemodel", caffemodel);
  return Session(Model::load(folder / "net.prototxt"),
                 {.device = GENERATE(Device::kCpu, Device::kReference), .threads = 1});
}

std::string stored_batch_norm(float mean, float variance) {
  return stored_layer("bn", {Tensor::filled({1}, mean), Tensor::filled({1}, variance), Tensor::filled({1}, 1)});
}

TEST_CASE("a fused ReLU keeps its slope, after the one BatchNorm of the phase") {
  Session session = open_net(
      input("x", {1, 1, 1, 2}) +
          layer("c", "Convolution", {"x"}, "convolution_param { num_output: 1 kernel_size: 1 bias_term: false }") +
          in_place("bn", "BatchNorm", "c", "batch_norm_param { use_global_stats: false } include { phase: TRAIN }") +
          in_place("bn", "BatchNorm", "c", "include { phase: TEST }") +
          in_place("relu", "ReLU", "c", "relu_param { negative_slope: 0.1 }"),
      stored_layer("c", {Tensor::filled({1, 1, 1, 1}, 3)}) + stored_batch_norm(1, 4));
  check_close(session.run(std::vector{Tensor({1, 1, 1, 2}, {-3, 3})})[0], Tensor({1, 1, 1, 2}, {-0.5F, 4}));
}

TEST_CASE("work in place on the input leaves the caller's values for the next run") {
  Session session = open_net(input("x", {1, 1, 1, 2}) + in_place("bn", "BatchNorm", "x"), stored_batch_norm(1, 4));
  const std::vector inputs{Tensor({1, 1, 1, 2}, {-3, 3})};
  for (int run = 0; run < 2; ++run) check_close(session.run(inputs)[0], Tensor({1, 1, 1, 2}, {-2, 1}));
}

TEST_CASE("slices of channels need not line up with vectors") {
  Session session = open_net(input("x", {1, 8, 6, 6}) +
                             layer("a", "Slice", {"x"}, "top: ['b', 'c', 'd'] slice_param { slice_point: [1, 5, 7] }"));
  const std::vector inputs{ramp({1, 8, 6, 6})};
  std::vector<float> joined;
  Shape channels;
  for (const Tensor& part : session.run(inputs)) {
    joined.insert(joined.end(), part.values().begin(), part.values().end());
    channels.push_back(part.shape()[1]);
  }
  CHECK(channels == Shape{1, 4, 2, 1});
  CHECK(joined == values_of(inputs[0]));
}

TEST_CASE("an LRN window may be wider than the channels") {
  Session session =
      open_net(input("x", {1, 30, 2, 2}) + layer("y", "LRN", {"x"}, "lrn_param { local_size: 61 alpha: 61 k: 2 }"));
  check_close(session.run(std::vector{Tensor::filled({1, 30, 2, 2}, 1)})[0],
              Tensor::filled({1, 30, 2, 2}, std::pow(32.0F, -0.75F)));
}

TEST_CASE("a large global average keeps its precision") {
  Session session = open_net(input("x", {1, 4, 256, 256}) +
                             layer("y", "Pooling", {"x"}, "pooling_param { pool: AVE global_pooling: true }"));
  check_close(session.run(std::vector{Tensor::filled({1, 4, 256, 256}, 2)})[0], Tensor::filled({1, 4, 1, 1}, 2));
}

TEST_CASE("an image without objects does not get the boxes of the one before") {
  Session session = open_net(input("loc", {1, 4}) + input("conf", {1, 2}) + input("priors", {1, 2, 4}) +
                             layer("y", "DetectionOutput", {"loc", "conf", "priors"},
                                   "detection_output_param { num_classes: 2 confidence_threshold: 0.5 }"));
  std::vector inputs{Tensor::filled({1, 4}, 0), Tensor({1, 2}, {0.25F, 0.75F}),
                     Tensor({1, 2, 4}, {0, 0, 0.5F, 1, 1, 1, 1, 1})};
  check_close(session.run(inputs)[0], Tensor({1, 1, 1, 7}, {0, 1, 0.75F, 0, 0, 0.5F, 1}));
  inputs[1] = Tensor({1, 2}, {0.75F, 0.25F});
  check_close(session.run(inputs)[0], Tensor({1, 1, 1, 7}, {0, -1, -1, -1, -1, -1, -1}));
}

}  // namespace
}  // namespace netc::test
