#include "cpu/backend.h"
#include "cpu/int16_methods.h"
#include "passes/fuse.h"
#include "reference/evaluate.h"
#include "runtime/runner.h"
#include "support/catch.h"
#include "support/random_graph.h"

namespace netc::test {
namespace {

// Every second draw has tiny caches, and the number of threads goes round.
Conditions in_turn(std::uint32_t seed) { return {{2 + static_cast<int>(seed / 2 % 4)}, {seed % 2 == 1}}; }

KernelNames check_method(const Graph& graph, const Int16Method& method, const Conditions& each = {{3}}) {
  return check_fast(graph, {.tolerance = method.tolerance, .algorithm = method.algorithm, .each = each});
}

// Those that do not shrink the outputs, and so leave their relative error as it was.
ValueId mild_activation(Sketch& net, ValueId x) {
  if (net.one_in(3)) return net.build.combine(x, Function::kPrelu, net.weights({net.build.size(x, 1)}), 1);
  return net.one_in(2) ? net.build.apply(x, Function::kClip, -2, 1.5F) : net.relu(x);
}

// As it is given, or in rows that a ReLU or a pooling has just made.
ValueId any_source(Sketch& net, const Shape& shape) {
  const ValueId x = input_with_channels_last(net, shape);
  if (net.one_in(4)) return net.build.node(op::Pool{op::Pooling::kAverage, {3, 3}, {1, 1}, {1, 1}}, {x});
  return net.one_in(2) ? net.relu(x) : x;
}

TEST_CASE("int16 convolutions of any geometry are near the reference", "[int16]") {
  if (!has_int16()) return;
  for (std::uint32_t seed = 0; seed < 60; ++seed) {
    INFO("seed " << seed);
    Sketch net(seed);
    const Index groups = net.one_of({1, 1, 1, 2, 3});
    const Shape kernel = seed % 5 == 0 ? Shape{1, 1} : Shape{net.pick(1, 4), net.pick(1, 3)};
    const op::Filter filter{
        {net.pick(1, 3), net.pick(1, 2)}, {net.pick(0, 2), net.pick(0, 3)}, {net.pick(1, 2), net.pick(1, 2)}, groups};
    const Shape shape{net.one_of({1, 1, 3}), net.pick(7, 10), net.pick(5, 9),
                      groups * net.one_of({5, 6, 17, 31, 50, 64, 99})};
    const ValueId x = seed % 7 == 0 ? net.input({shape[0], shape[3], shape[1], shape[2]}) : any_source(net, shape);
    const Index outputs = groups * net.one_of({1, 2, 10, 21, 33, 48, 64, 100});
    ValueId y = net.convolve(x, outputs, kernel, filter);
    if (seed % 3 == 0) y = net.build.add(y, net.convolve(x, outputs, kernel, filter));
    const KernelNames kernels = check_method(net.finish({mild_activation(net, y)}), kInt16Direct, in_turn(seed));
    CHECK(has_kind(kernels, groups > 1 ? "grouped direct" : "direct", "int16"));
    CHECK(has_kind(kernels, "quantize"));
  }
}

TEST_CASE("int16 convolutions take any number of segments, and maps of very few or many pixels", "[int16]") {
  if (!has_int16()) return;
  const Int16Method method = GENERATE(from_range(kInt16Methods));
  const Shape shape =
      GENERATE(Shape{1, 1, 1, 256}, Shape{1, 1, 3, 257}, Shape{2, 2, 1, 515}, Shape{1, 5, 6, 770}, Shape{1, 19, 30, 9});
  CAPTURE(method.kind, shape);
  Sketch net(1);
  const Graph graph = net.finish({net.convolve(input_with_channels_last(net, shape), 70, 3)});
  CHECK(has_kind(check_method(graph, method), method.kind, "int16"));
}

TEST_CASE("Winograd in int16 is near the reference, with dilations, groups, residuals and batches", "[int16]") {
  if (!has_int16()) return;
  const auto [method, kernel] = GENERATE(table<std::size_t, Index>({{1, 3}, {2, 3}, {3, 3}, {2, 5}, {3, 5}, {3, 4}}));
  const Int16Method& winograd = kInt16Methods[method];
  const std::string name = fmt::format("winograd F({},{}) int16", winograd.span + 1 - kernel, kernel);
  for (std::uint32_t seed = 0; seed < 6; ++seed) {
    CAPTURE(name, seed);
    Sketch net(seed + 10 * static_cast<std::uint32_t>(method + 4 * kernel));
    const Index groups = net.one_of({1, 1, 2});
    const Index dilation = net.one_of({1, 1, 2});
    const op::Filter filter{{1, 1}, {net.pick(0, 2), net.one_of({0, 1, 2, 7})}, {dilation, dilation}, groups};
    const ValueId x =
        any_source(net, {net.pick(1, 2), net.pick(9, 16), net.pick(9, 16), groups * net.one_of({3, 16, 21, 50})});
    const Index outputs = groups * net.one_of({2, 19, 40, 70});
    ValueId y = net.convolve(x, outputs, {kernel, kernel}, filter);
    if (seed % 3 == 0) y = net.build.add(y, net.convolve(x, outputs, {kernel, kernel}, filter));
    CHECK(check_method(net.finish({mild_activation(net, y)}), winograd, in_turn(seed)).contains(name));
  }
}

TEST_CASE("a large strided kernel takes Winograd in int16 on blocks of its input", "[int16]") {
  if (!has_int16()) return;
  const auto [kernel, stride, method] =
      GENERATE(table<Index, Index, std::size_t>({{7, 2, 2}, {7, 2, 3}, {11, 4, 2}, {5, 2, 1}}));
  CAPTURE(kernel, method);
  Sketch net(2);
  const ValueId y = net.convolve(net.input({2, 3, 39, 34}), 40, kernel, stride);
  const KernelNames kernels = check_method(net.finish({net.relu(y)}), kInt16Methods[method]);
  CHECK(kernels.contains("space to depth"));
  CHECK(has_kind(kernels, "winograd", "int16"));
}

TEST_CASE("transposed convolutions in int16 are near the reference", "[int16]") {
  if (!has_int16()) return;
  KernelNames all;
  for (std::uint32_t seed = 0; seed < 16; ++seed) {
    INFO("seed " << seed);
    Sketch net(seed);
    const bool doubles = seed % 4 == 0;  // So that its phases merge.
    const Index groups = doubles ? 1 : net.pick(1, 2);
    const Shape weights{groups * net.one_of({7, 50}), net.one_of({3, 18}), doubles ? 4 : net.pick(1, 5),
                        doubles ? 4 : net.pick(1, 4)};
    const op::Filter any{
        {net.pick(1, 3), net.pick(1, 2)}, {net.pick(0, 2), net.pick(0, 1)}, {net.pick(1, 2), 1}, groups};
    const op::ConvTranspose op{doubles ? op::Filter{{2, 2}, {1, 1}, {1, 1}} : any};
    const ValueId x = any_source(net, {net.pick(1, 2), net.pick(5, 7), net.pick(5, 9), weights[0]});
    const ValueId y = net.build.node(op, {x, net.weights(weights, -0.2F, 0.2F), net.weights({groups * weights[1]})});
    KernelNames kernels = check_method(net.finish({mild_activation(net, y)}), kInt16Direct, in_turn(seed));
    CHECK(has_kind(kernels, groups > 1 ? "grouped direct" : "direct", "int16"));
    all.merge(kernels);
  }
  CHECK(all.contains("depth to space"));
}

bool widens_halves(const cpu::Machine& machine) { return machine.lanes >= 8; }

TEST_CASE("a matrix product in fast reads halves for one or two items, and takes int16 for more", "[int16]") {
  if (!has_int16()) return;
  const Index batch = GENERATE(1, 2, 3, 29);
  const auto [inputs, outputs] = GENERATE(table<Index, Index>({{603, 37}, {7, 4200}}));
  CAPTURE(batch, inputs);
  Sketch net(batch);
  const auto product = [&, shape = Shape{inputs, outputs}](ValueId x) {
    return net.build.node(op::MatMul{}, {x, net.weights(shape, -0.1F, 0.1F), net.weights({shape[1]}, -0.1F, 0.1F)});
  };
  const ValueId x = net.input({batch, inputs});
  const Graph graph = net.finish({mild_activation(net, net.build.add(product(x), product(net.relu(x))))});
  if (batch > 2) {
    CHECK(has_kind(check_method(graph, kInt16Direct), "direct", "int16"));
    return;
  }
  check_fast(graph, {kHalvesTolerance});
  on_every_int16_unit([&](const cpu::Machine& machine) {
    CHECK(has_kind(run_fast(graph, random_inputs(graph, 1), machine).kernels, "zero-skipping vector product", "fp16") ==
          widens_halves(machine));
  });
}

TEST_CASE("recurrent layers in fast are near the reference", "[int16]") {
  if (!has_int16()) return;
  const auto [cell, size] = GENERATE(table<op::Cell, Index>({{op::Cell::kTanh, 131}, {op::Cell::kLstm, 70}}));
  const Index streams = GENERATE(1, 2, 5);
  const Index gates = size * (cell == op::Cell::kLstm ? 4 : 1);
  Sketch net(1);
  const Values operands{net.input({6, streams, gates}), net.build.constant(Tensor::filled({6, streams}, 1)),
                        net.weights({gates, size}, -0.1F, 0.1F)};
  const Graph graph = net.finish(net.build.outputs(op::Recurrent{cell}, operands));
  CHECK(check_fast(graph, {kHalvesTolerance}).contains("recurrence"));

  // The profile does not name the product within.
  const std::vector<Tensor> inputs = random_inputs(graph, 1);
  const cpu::Machine machine = fixed_machine();
  if (streams > 2 || !widens_halves(machine)) return;
  Runner in_fp32(graph, make_cpu_backend(1, machine));
  CHECK_FALSE(have_same_bits(run_fast(graph, inputs, machine).outputs, in_fp32.run(inputs)));
}

TEST_CASE("runs of layers in fast take int16 unasked, on large maps and in split batches", "[int16]") {
  if (!has_int16()) return;
  const Shape shape = GENERATE(Shape{1, 3, 44, 38}, Shape{9, 3, 14, 13});
  Sketch net(1);
  const ValueId stem = net.relu(net.convolve(net.input(shape), 64, 3, 2));
  const ValueId wide = net.relu(net.convolve(net.relu(net.convolve(stem, 64, 3, 1, 64)), 128, 1));
  const ValueId sum = net.relu(net.build.add(net.convolve(wide, 64, 1), stem));
  const ValueId both = net.build.concat({net.relu(net.convolve(sum, 48, 3)), net.convolve(sum, 35, 1), sum}, 1);
  const ValueId pooled = net.build.node(op::Pool{op::Pooling::kMax, {3, 3}, {2, 2}, {0, 0}}, {both});
  const Graph graph = net.finish({net.convolve(pooled, 96, 1)});
  CHECK(has_kind(check_fast(graph, {.tolerance = kAnyInt16Tolerance, .each = {{2, 5, 16}}}), "", "int16"));
}

TEST_CASE("random graphs agree with the reference in fast, by each algorithm", "[int16]") {
  if (!has_int16()) return;
  KernelNames kernels;
  for (std::uint32_t seed = 0; seed < random_graph_count(100); ++seed) {
    INFO("seed " << seed);
    Graph graph = random_graph(seed);
    if (seed % 3 != 0) fuse(graph);
    // These nets are too narrow to take int16 unasked.
    const cpu::Algorithm algorithm = kInt16Methods[seed % 2 == 0 ? 0 : 1 + seed / 6 % 3].algorithm;
    kernels.merge(
        check_fast(graph, {.tolerance = kAnyInt16Tolerance, .algorithm = algorithm, .each = in_turn(seed / 2)}));
  }
  CHECK(has_kind(kernels, "direct", "int16"));
  CHECK(has_kind(kernels, "winograd", "int16"));
}

TEST_CASE("in fast, a workspace limit shrinks Winograd's blocks, and then rules out what needs scratch memory",
          "[int16]") {
  if (!has_int16()) return;
  const Int16Method method = GENERATE(from_range(kInt16Methods));
  CAPTURE(method.kind);
  Sketch net(1);
  const Graph graph = net.finish({net.convolve(input_with_channels_last(net, {1, 26, 26, 40}), 24, 3)});
  const std::vector<Tensor> inputs = random_inputs(graph, 1);
  const std::vector<Tensor> expected = reference::run(graph, inputs);
  on_every_int16_unit([&](cpu::Machine machine) {
    machine.wanted_algorithm = method.algorithm;
    const auto backend = [&](Index limit) {
      return make_cpu_backend({.threads = 1, .precision = Precision::kFast, .workspace_limit = limit}, machine);
    };
    const auto bytes_with = [&](Index limit) { return backend(limit)->plan(graph, {})->memory_bytes(); };
    const auto takes_method_with = [&](Index limit) {
      CAPTURE(limit);
      Profile profile;
      check_near(Runner(graph, backend(limit)).run(inputs, &profile), expected, method.tolerance);
      return std::ranges::any_of(profile,
                                 [&](const ProfileRow& row) { return has_kind({row.kernel}, method.kind, "int16"); });
    };
    const Index small = method.span > 0 ? 2'400 * method.span * method.span : 33'000;
    CHECK(takes_method_with(small));
    CHECK_FALSE(takes_method_with(0));
    if (method.span == 0) return;  // Its quantized input is no scratch memory.
    CHECK(bytes_with(small) < bytes_with(100'000'000));
    CHECK(bytes_with(small) <= bytes_with(0) + small);
  });
}

}  // namespace
}  // namespace netc::test
