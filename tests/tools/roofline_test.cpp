#include "benchmark/single_layer.h"
#include "graph/builder.h"
#include "support/catch.h"

namespace netc::test {
namespace {

TEST_CASE("a kernel's name tells which peak holds it, and how large its weights are", "[benchmark]") {
  constexpr Index kWeights = Index{8} * 8 * 9;
  constexpr Index kProducts = kWeights * 16;
  constexpr double kValueBytes = 2 * 4 * 8 * 16;
  Graph graph{.layers = {{.name = "conv"}}};
  Builder build(graph, {kForward});
  const Values inputs{graph.add_input("x", {1, 8, 4, 4}), build.constant(Tensor::filled({8, 8, 3, 3}, 1)),
                      build.constant(Tensor::filled({8}, 0))};
  graph.outputs.push_back({"y", build.node(op::Conv{{{1, 1}, {1, 1}, {1, 1}}}, inputs)});
  const Peaks peaks{.gflops = 1, .bandwidths = {{.gbps = 1e6}}, .int16_gflops = 2};
  const auto point_of = [&](const std::vector<std::string>& kernels) {
    Profile rows;
    for (const std::string& kernel : kernels) rows.push_back({.layers = {kForward}, .kernel = kernel, .seconds = 1});
    rows.back().multiply_adds = kProducts;
    return place_under_roof(graph, kForward, rows, 1, Precision::kFast, peaks).point.value_or(RooflinePoint{});
  };

  const RooflinePoint plain = point_of({"direct 3x3"});
  CHECK(plain.bytes == kValueBytes + 4 * (kWeights + 8));
  const RooflinePoint halves = point_of({"direct 3x3 fp16"});
  CHECK(halves.bytes == kValueBytes + 2 * (kWeights + 8));
  CHECK(halves.peak_share == plain.peak_share);
  const RooflinePoint integers = point_of({"direct 3x3 int16"});
  CHECK(integers.bytes == halves.bytes);
  CHECK(integers.peak_share == plain.peak_share / 2);
  CHECK(point_of({"quantize int16", "direct 3x3 int16"}).peak_share == plain.peak_share / 4);
  CHECK(point_of({"winograd F(4,3) int16"}).peak_share == plain.peak_share / 8);
}

}  // namespace
}  // namespace netc::test
