#include <chrono>
#include <thread>

#include "cpu/backend.h"
#include "cpu/harness.h"
#include "executor/pool.h"
#include "passes/fuse.h"
#include "runtime/arena.h"
#include "support/catch.h"
#include "support/random_graph.h"

namespace netc::test {
namespace {

TEST_CASE("each task runs exactly once, with more threads than cores and after they have slept") {
  const Index threads = GENERATE(2, 9, 64);
  const Lease lease(threads);
  std::vector<Index> runs(70);
  std::vector<Index> expected(70);
  for (Index job = 0; job < 1400; ++job) {
    if (job % 500 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    const Index count = job % 70 + 1;
    lease.team().run(count, [&](Index task) { runs[task] += job; });
    for (Index task = 0; task < count; ++task) expected[task] += job;
  }
  CHECK(runs == expected);
}

TEST_CASE("any number of items is shared out") {
  const Index count = GENERATE(0, 1, 100);
  std::vector<int> runs(count);
  Lease(3).team().for_each(count, [&](Index item) { ++runs[item]; });
  CHECK(runs == std::vector<int>(count, 1));
}

TEST_CASE("the parts of a team each run their own tasks") {
  const Index parts = GENERATE(1, 3, 16, 20);
  std::vector<int> runs(parts * 5);
  Lease(16).team().run_parts(
      parts, [&](Index part, const Team& team) { team.run(5, [&](Index task) { ++runs[part * 5 + task]; }); });
  CHECK(runs == std::vector<int>(parts * 5, 1));
}

TEST_CASE("what an item throws, on any thread, reaches the caller") {
  const Lease lease(7);
  const Index thrower = GENERATE(0, 2, 6);
  std::atomic<int> started = 0;
  const auto fail_together = [&](Index item) {
    for (++started; started < 7;) std::this_thread::yield();
    if (item == thrower) throw std::bad_alloc();
  };
  CHECK_THROWS_AS(lease.team().run(7, fail_together), std::bad_alloc);
  lease.team().for_each(5, [&](Index /*item*/) { ++started; });
  CHECK(started == 12);
}

TEST_CASE("leases share the cores, and one that finds no idle worker runs alone") {
  CHECK(fair_share(64) == 64);
  const Lease all(200);
  CHECK(fair_share(64) == 32);
  const Lease late(200);
  CHECK(fair_share(64) == 16);
  if (std::thread::hardware_concurrency() > 200) return;
  std::vector<std::thread::id> threads(8);
  late.team().run(8, [&](Index task) { threads[task] = std::this_thread::get_id(); });
  CHECK(threads == std::vector(8, std::this_thread::get_id()));
}

TEST_CASE("a model keeps the arena of its latest run, and few others") {
  constexpr Index kMegabyte = 1 << 20;
  ArenaPool pool;
  const auto held_after = [&](std::size_t runs, Index megabytes) {
    std::list<ArenaPool::Loan> loans;
    while (loans.size() < runs) loans.emplace_back(pool).arena().take(megabytes * kMegabyte / 4);
    loans.clear();
    Index held = 0;
    while (loans.size() < 20) {
      Arena& arena = loans.emplace_back(pool).arena();
      held += arena.held_bytes() / kMegabyte;
    }
    return held;
  };
  CHECK(held_after(16, 50) == 150);
  pool.clear();
  CHECK(held_after(2, 200) == 200);
}

TEST_CASE("random graphs give the same bits with up to 64 threads") {
  for (std::uint32_t seed = 0; seed < std::min(random_graph_count(12), 12U); ++seed) {
    INFO("seed " << seed);
    Graph graph = random_graph(seed);
    fuse(graph);
    const Shape shape = graph.shape(graph.inputs[0].value);
    resize_inputs(graph, std::vector<Shape>{{seed % 2 == 0 ? 1 : 9, shape[1], shape[2] + 20, shape[3] + 9}});
    KernelNames kernels;
    check_against_reference(graph, kernels, {{16, 64}, {true}});
  }
}

}  // namespace
}  // namespace netc::test
