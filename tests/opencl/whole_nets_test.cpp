#include "base/half.h"
#include "opencl/harness.h"
#include "passes/fuse.h"
#include "reference/evaluate.h"
#include "runtime/runner.h"
#include "support/catch.h"
#include "support/random_graph.h"
#include "support/scratch_cache.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

Index count_of(const std::string& ran, const std::string& kernel) {
  Index count = 0;
  for (std::size_t at = ran.find(kernel); at != std::string::npos; at = ran.find(kernel, at + 1)) ++count;
  return count;
}

Graph chain_of(Index layers) {
  Sketch net(1);
  ValueId x = net.input({1, 8, 6, 6});
  for (Index i = 0; i < layers; ++i) x = net.relu(net.convolve(x, 4 * net.pick(2, 8), 1));
  return net.finish({x});
}

TEST_CASE("random nets stay on the OpenCL device, and agree with the reference") {
  Rig rig = each_form();
  rig.tries_bad_values = true;
  constexpr std::uint32_t kQuickCount = 25;
  for (std::uint32_t seed = 0; seed < random_graph_count(kQuickCount); ++seed) {
    INFO("seed " << seed);
    rig.keeps_to_one_tile = seed < kQuickCount;
    Graph graph = random_graph(seed);
    if (seed % 2 != 0) fuse(graph);
    const std::string ran = rig.check(graph);
    CHECK(count_of(ran, "upload") == 1);
    CHECK(count_of(ran, "reference") == 0);
  }
}

TEST_CASE("a node without an OpenCL kernel runs on the host, in the middle of a net or at its end", "[kernels]") {
  const Rig rig = each_form();
  Sketch net(1);
  const ValueId x = net.relu(net.input({1, 8}));
  const ValueId joined = net.build.concat({x, net.build.constant(Tensor::filled({1, 0}, 0))}, 1);
  const ValueId priors = net.build.constant(Tensor({1, 2, 8}, {0, 0, 1, 1, 2, 2, 3, 3, 1, 1, 1, 1, 1, 1, 1, 1}));
  const ValueId scores = net.build.constant(Tensor({1, 4}, {0.1F, 0.9F, 0.3F, 0.7F}));
  const ValueId boxes =
      net.build.node(op::DetectionOutput{.classes = 2}, {net.build.linear(joined, 0.1F), scores, priors});
  CHECK(count_of(rig.check(net.finish({boxes, joined})), "reference on the host") >= 1);
  const std::vector parts{ramp({2, 3}), Tensor::filled({2, 0}, 0)};
  Graph graph = graph_of(op::Concat{1}, parts);
  graph.outputs = {{"y", Builder(graph).apply(graph.outputs[0].value, Function::kRelu)}};
  CHECK_THAT(rig.check(graph, parts), mentions("reference on the host; upload; elementwise"));
}

TEST_CASE("fp16 stores halves and sums floats", "[kernels]") {
  Rig rig = each_form();
  rig.keeps_to_one_tile = true;
  rig.options.precision = Precision::kFp16;
  Sketch net(1);
  const ValueId x = net.relu(net.convolve(net.input({1, 3, 6, 6}), 12, 3));
  const ValueId y = net.convolve(net.convolve(x, 12, 3, 1, 12), 12, 1);
  const Graph graph = net.finish({y, net.build.outputs(op::TopK{1, 1}, {net.build.flatten(y, 1)})[1]});
  rig.check(graph, {}, 3e-3F);
  const std::vector<Tensor> inputs = random_inputs(graph, 1);
  Runner runner(graph, rig.backend());
  for (const float value : runner.run(inputs)[0].values()) REQUIRE(half_to_float(float_to_half(value)) == value);
}

TEST_CASE("in fp16, a sum past the largest half still gives its mean") {
  Rig rig = each_form();
  rig.options.precision = Precision::kFp16;
  Sketch net(1);
  const ValueId x = net.build.node(op::Conv{{{1, 1}, {0, 0}, {1, 1}, 4}},
                                   {net.input({1, 4, 256, 256}), net.build.constant(Tensor::filled({4, 1, 1, 1}, 1)),
                                    net.build.constant(Tensor::filled({4}, 0))});
  const ValueId mean = net.build.node(op::Pool{.method = op::Pooling::kAverage, .bins = 1}, {x});
  rig.check(net.finish({x, mean}), {Tensor::filled({1, 4, 256, 256}, 2)}, 0);
}

TEST_CASE("every half survives a trip through float, and others round to the nearest") {
  for (int bits = 0; bits < 0x10000; ++bits) {
    if ((bits & 0x7FFF) <= 0x7C00) REQUIRE(float_to_half(half_to_float(bits)) == bits);
  }
  CHECK(half_to_float(float_to_half(2049)) == 2048);
  CHECK(half_to_float(float_to_half(2051)) == 2052);
  CHECK(float_to_half(65520) == 0x7C00);
  CHECK(float_to_half(-1e-9F) == 0x8000);
}

TEST_CASE("more layers and other input sizes need no more OpenCL programs") {
  Rig rig = each_form();
  rig.keeps_to_one_tile = true;
  const std::shared_ptr<Backend> backend = rig.backend();
  const auto programs_after = [&](Index layers, const Shape& shape) {
    Runner(chain_of(layers), backend).prepare(std::span(&shape, 1));
    return backend->builds()->from_source + backend->builds()->from_cache;
  };
  const Index at_first = programs_after(2, {1, 8, 6, 6});
  CHECK(programs_after(40, {3, 8, 11, 9}) == at_first);
}

TEST_CASE("a device with little local memory or small work-groups still runs a net") {
  const auto [group, local_bytes] = GENERATE(table<Index, Index>({{64, 16 << 10}, {12, 32 << 10}, {256, 1 << 10}}));
  Rig rig{true, "tile 32x32"};
  rig.adjust = [group = group, local_bytes = local_bytes](opencl::Traits& traits) {
    traits.largest_group = group;
    traits.local_bytes = local_bytes;
  };
  CHECK(count_of(rig.check(chain_of(2)), "tile 32x32;") == (group == 64 ? 2 : 0));
}

TEST_CASE("a net past the device's memory or its largest buffer is refused") {
  const auto error_with = [](const std::function<void(opencl::Traits&)>& adjust) {
    return error_of([&] {
      Runner(chain_of(2), Rig{.adjust = adjust}.backend()).prepare(std::vector<Shape>{{1, 8, 100, 100}});
    });
  };
  CHECK_THAT(error_with([](opencl::Traits& traits) { traits.largest_buffer_bytes = 100'000; }),
             mentions("largest buffer is 100000"));
  CHECK_THAT(error_with([](opencl::Traits& traits) { traits.memory_bytes = 500'000; }),
             mentions("blobs at this input size") && mentions("of the device's memory"));
}

TEST_CASE("in fp16, a blob has to fit the largest buffer only as halves") {
  Rig rig{.adjust = [](opencl::Traits& traits) { traits.largest_buffer_bytes = 500'000; }, .keeps_to_one_tile = true};
  Sketch net(1);
  const Graph graph = net.finish({net.convolve(net.relu(net.convolve(net.input({1, 4, 50, 50}), 64, 1)), 4, 1)});
  CHECK_THAT(error_of([&] { rig.check(graph); }), mentions("takes 640000 bytes"));
  rig.options.precision = Precision::kFp16;
  rig.check(graph, {}, 3e-3F);
}

TEST_CASE("the plans for other sizes give way when the device's memory is full") {
  const Rig rig{.adjust = [](opencl::Traits& traits) { traits.memory_bytes = 4'000'000; }, .keeps_to_one_tile = true};
  const Graph graph = chain_of(2);
  Runner runner(graph, rig.backend());
  for (Index height = 95; height <= 100; ++height) {
    const std::vector inputs{random_tensor({1, 8, height, 100}, 1)};
    check_close(runner.run(inputs), reference::run(graph, inputs));
  }
}

TEST_CASE("the plans for all sizes share one copy of a table on the device") {
  Sketch net(1);
  const Graph graph = net.finish({net.build.node(op::Gather{0}, {net.weights({1000, 100}), net.input({1})})});
  const std::shared_ptr<Backend> backend =
      Rig{.adjust = [](opencl::Traits& traits) { traits.memory_bytes = 500'000; }}.backend();
  const std::unique_ptr<Plan> first = backend->plan(graph, {});
  const std::vector inputs{Tensor({2}, {999, 3})};
  check_close(Runner(graph, backend).run(inputs), reference::run(graph, inputs));
}

TEST_CASE("tuning keeps its choice for later runs, and the results stay right") {
  Rig rig;
  const Graph graph = chain_of(1);
  const ScratchCache cache;
  rig.check(graph);
  CHECK(!std::filesystem::exists(cache / "netc/opencl-tuning"));
  rig.options.tune = true;
  const std::string tuned = rig.check(graph);
  const std::filesystem::path entry = *std::filesystem::directory_iterator(cache / "netc/opencl-tuning");
  CHECK_THAT(tuned, mentions(contents_of(entry).substr(8)));
  rig.options.tune = false;
  CHECK(rig.check(graph) == tuned);
}

}  // namespace
}  // namespace netc::test
