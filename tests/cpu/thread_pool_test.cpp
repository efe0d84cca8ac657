#include "cpu/thread_pool.h"

#include <chrono>

#include "support/catch.h"

namespace netc::test {
namespace {

TEST_CASE("each task runs exactly once, with more threads than cores and after they have slept") {
  cpu::ThreadPool pool(9);
  std::vector<Index> runs(9);
  std::vector<Index> expected(9);
  for (Index job = 0; job < 3000; ++job) {
    if (job % 500 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    const Index count = job % 9 + 1;
    pool.run(count, [&](Index task) { runs[task] += job; });
    for (Index task = 0; task < count; ++task) expected[task] += job;
  }
  CHECK(runs == expected);
}

TEST_CASE("any number of items is shared out") {
  const Index count = GENERATE(0, 1, 100);
  std::vector<int> runs(count);
  cpu::ThreadPool(3).for_each(count, [&](Index item) { ++runs[item]; });
  CHECK(runs == std::vector<int>(count, 1));
}

TEST_CASE("what an item throws, on any thread, reaches the caller") {
  cpu::ThreadPool pool(3);
  std::atomic<int> started = 0;
  const auto fail_together = [&](Index /*item*/) {
    for (++started; started < 3;) std::this_thread::yield();
    throw std::bad_alloc();
  };
  CHECK_THROWS_AS(pool.for_each(3, fail_together), std::bad_alloc);
  pool.for_each(5, [&](Index /*item*/) { ++started; });
  CHECK(started == 8);
}

}  // namespace
}  // namespace netc::test
