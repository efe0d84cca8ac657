#include <cmath>

#include "nets.h"

namespace netc::test {
namespace {

Tensor one(float value) { return {{1}, {value}}; }

Tensor pair(float first, float second) { return {{2, 1}, {first, second}}; }

TEST_CASE("BatchNorm divides its statistics by the factor, or takes the batch's") {
  const std::vector<Tensor> x = {pair(1, 7)};
  check_layer("BatchNorm", "batch_norm_param { eps: 1 }", x, {pair(-1, 2)}, {one(30), one(30), one(10)});
  check_layer("BatchNorm", "batch_norm_param { eps: 4 }", x, {pair(0.5F, 3.5F)}, {one(30), one(30), one(0)});
  check_layer("BatchNorm", "batch_norm_param { eps: 7 use_global_stats: false }", x, {pair(-0.75F, 0.75F)},
              {one(30), one(30), one(10)});
}

TEST_CASE("NVIDIA's BatchNorm ignores the factor, and keeps its scale and bias in either order") {
  check_layer("BatchNorm", "batch_norm_param { eps: 1 scale_bias: true }", {pair(1, 7)}, {pair(90, 120)},
              {one(3), one(3), one(10), one(10), one(100)});
  const auto two = [](float value) { return Tensor::filled({1, 2, 1, 1}, value); };
  check_layer("BatchNorm", "batch_norm_param { eps: 1 }", {Tensor({1, 2}, {1, 7})}, {Tensor({1, 2}, {90, 120})},
              {two(10), two(100), two(3), two(3), one(5000)});
}

TEST_CASE("the number of stored blobs tells SegNet's BN from PSPNet's") {
  check_layer("BN", "bn_param { bn_mode: INFERENCE }", {pair(1, 7)}, {pair(110, 170)}, {one(10), one(100)});
  check_layer("BN", "", {pair(1, 7)}, {pair(90, 110)}, {one(10), one(100)});
  check_layer("BN", "", {pair(10, 70)}, {pair(90, 120)}, {one(10), one(100), one(30), one(400)});
}

TEST_CASE("LRN uses k across channels, and 1 within one") {
  const char* parameters = "lrn_param {{ local_size: 3 alpha: 9 beta: 1 k: 5 norm_region: {} }}";
  const auto in = [&](const char* region) { return fmt::format(fmt::runtime(parameters), region); };
  check_layer("LRN", in("ACROSS_CHANNELS"), {Tensor({1, 2, 1, 1}, {1, 2})}, {Tensor({1, 2, 1, 1}, {0.05F, 0.1F})});
  check_layer("LRN", in("WITHIN_CHANNEL"), {Tensor({1, 1, 1, 2}, {1, 2})},
              {Tensor({1, 1, 1, 2}, {1 / 6.0F, 2 / 6.0F})});
}

TEST_CASE("MVN adds eps after the square root") {
  const Tensor x({1, 2, 1, 2}, {1, 7, 4, 4});
  check_layer("MVN", "mvn_param { eps: 1 }", {x}, {Tensor(x.shape(), {-0.75F, 0.75F, 0, 0})});
  check_layer("MVN", "mvn_param { across_channels: true normalize_variance: false }", {ramp(x.shape())},
              {Tensor(x.shape(), {-1.5F, -0.5F, 0.5F, 1.5F})});
}

TEST_CASE("Normalize works on each item or on each pixel") {
  const Tensor x({1, 2, 1, 2}, {3, 0, 4, 12});
  check_layer("Normalize", "", {x}, {Tensor(x.shape(), {6, 0, 8, 24})}, {Tensor({}, {26})});
  check_layer("Normalize", "norm_param { across_spatial: false channel_shared: false }", {x},
              {Tensor(x.shape(), {6, 0, 80, 100})}, {Tensor({2}, {10, 100})});
}

}  // namespace
}  // namespace netc::test
