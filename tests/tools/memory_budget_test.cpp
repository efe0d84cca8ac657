#include "convert/memory_budget.h"

#include <atomic>
#include <thread>
#include <vector>

#include "support/catch.h"

namespace netc::test {
namespace {

TEST_CASE("jobs share the memory budget while they fit, and one that never would runs alone") {
  MemoryBudget budget(10);
  {
    const MemoryBudget::Share first(budget, 4);
    const MemoryBudget::Share second(budget, 6);
  }
  std::atomic<Index> held = 0;
  std::atomic<bool> overdrawn = false;
  const auto work = [&](Index bytes) {
    for (int i = 0; i < 200; ++i) {
      const MemoryBudget::Share share(budget, bytes);
      if ((held += bytes) > std::max<Index>(bytes, 10)) overdrawn = true;
      std::this_thread::yield();
      held -= bytes;
    }
  };
  std::vector<std::jthread> jobs;
  for (const Index bytes : {3, 4, 6, 7, 25}) jobs.emplace_back(work, bytes);
  jobs.clear();
  CHECK_FALSE(overdrawn);
}

}  // namespace
}  // namespace netc::test
