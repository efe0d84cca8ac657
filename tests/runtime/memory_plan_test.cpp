#include "runtime/memory_plan.h"

#include <random>

#include "support/catch.h"

namespace netc::test {
namespace {

TEST_CASE("blocks that are in use together never overlap") {
  std::mt19937 random(GENERATE(range(0, 20)));
  std::vector<Lifetime> blocks(60);
  for (Lifetime& block : blocks) {
    block = {static_cast<Index>(random() % 50), static_cast<Index>(random() % 40)};
    block.last = block.first + static_cast<Index>(random() % 8);
  }
  const MemoryPlan plan = plan_memory(blocks);
  for (Index step = 0; step < 48; ++step) {
    std::vector<int> users(plan.size);
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      if (step < blocks[i].first || step > blocks[i].last) continue;
      for (Index k = 0; k < blocks[i].size; ++k) ++users.at(plan.offsets[i] + k);
    }
    CHECK(std::ranges::max(users) <= 1);
  }
}

TEST_CASE("a long run of layers needs the memory of two") {
  std::vector<Lifetime> blocks;
  blocks.reserve(1000);
  for (Index step = 0; step < 1000; ++step) blocks.push_back({10, step, step + 1});
  CHECK(plan_memory(blocks).size == 20);
}

}  // namespace
}  // namespace netc::test
