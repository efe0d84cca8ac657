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

}  // namespace
}  // namespace netc::test
