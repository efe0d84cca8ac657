#include "cpu/tuning.h"

#include <filesystem>

#include "cpu/backend.h"
#include "reference/evaluate.h"
#include "runtime/runner.h"
#include "support/catch.h"
#include "support/random_graph.h"
#include "support/scratch_cache.h"
#include "support/sketch.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

using Kernels = std::vector<std::string>;

Graph two_convolutions(Index inputs = 96) {
  Sketch net(1);
  return net.finish({net.convolve(net.relu(net.convolve(net.input({1, 8, 20, 20}), inputs, 1)), 64, 3)});
}

// Checks the results, and gives the kernels that made them.
Kernels run(const Graph& graph, SessionOptions options = {}) {
  const std::vector<Tensor> inputs = random_inputs(graph, 1);
  Profile profile;
  check_close(Runner(graph, make_cpu_backend(options)).run(inputs, &profile), reference::run(graph, inputs));
  Kernels kernels;
  for (const ProfileRow& row : profile) {
    if (row.multiply_adds > 0) kernels.push_back(row.kernel);
  }
  return kernels;
}

TEST_CASE("stored algorithms are used for their own net, where they suit it") {
  using enum cpu::Algorithm;
  const ScratchCache cache;
  const Graph graph = two_convolutions();
  const Kernels estimated = run(graph);
  const auto run_with = [&](const std::vector<cpu::Algorithm>& algorithms) {
    cpu::store_algorithms(graph, cpu::current_machine(), algorithms);
    return run(graph);
  };
  CHECK(run_with({kDirect, kWinograd4}) == Kernels{"direct 1x1", "winograd F(2,3)"});
  CHECK(run_with({kDirect, kWinograd6}) == Kernels{"direct 1x1", "winograd F(4,3)"});
  CHECK(run(two_convolutions(80)).back().starts_with("winograd"));
  CHECK(run_with({kWinograd8, kPlanar, kDirect}) == estimated);
  CHECK(run_with({static_cast<cpu::Algorithm>('?')}) == estimated);
}

TEST_CASE("tuning gives right results, and later runs make its choices") {
  const ScratchCache cache;
  const Graph graph = two_convolutions();
  run(graph);
  CHECK(std::filesystem::is_empty(cache.path()));
  const Kernels tuned = run(graph, {.threads = 2, .tune = true});
  CHECK_FALSE(std::filesystem::is_empty(cache.path()));
  CHECK(run(graph, {.threads = 1}) == tuned);
}

TEST_CASE("a workspace limit shrinks Winograd's blocks, and then rules out what needs scratch memory") {
  const ScratchCache cache;
  const Graph graph = two_convolutions();
  const auto bytes_with = [&](Index limit) {
    return make_cpu_backend({.threads = 1, .workspace_limit = limit})->plan(graph, {})->memory_bytes();
  };
  CHECK(run(graph, {.workspace_limit = 300'000}).back().starts_with("winograd"));
  CHECK(bytes_with(300'000) < bytes_with(100'000'000));
  CHECK(bytes_with(300'000) <= bytes_with(0) + 300'000);
  CHECK(run(graph, {.workspace_limit = 0}).back() == "direct 3x3");
}

}  // namespace
}  // namespace netc::test
