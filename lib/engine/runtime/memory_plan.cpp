#include "runtime/memory_plan.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

namespace netc {
namespace {

// An allocator of offsets that takes the smallest gap that fits.
class Gaps {
 public:
  Index take(Index size) {
    const auto fitting = by_size_.lower_bound({size, 0});
    if (fitting == by_size_.end()) return std::exchange(top_, top_ + size);
    const auto [gap_size, offset] = *fitting;
    erase(offset);
    if (gap_size > size) insert(offset + size, gap_size - size);
    return offset;
  }

  void give_back(Index offset, Index size) {
    if (by_offset_.contains(offset + size)) size += erase(offset + size);
    const auto after = by_offset_.lower_bound(offset);
    if (after != by_offset_.begin() && std::prev(after)->first + std::prev(after)->second == offset) {
      offset = std::prev(after)->first;
      size += erase(offset);
    }
    if (offset + size == top_) {
      top_ = offset;
    } else {
      insert(offset, size);
    }
  }

 private:
  void insert(Index offset, Index size) {
    by_offset_.emplace(offset, size);
    by_size_.emplace(size, offset);
  }

  Index erase(Index offset) {
    const Index size = by_offset_.extract(offset).mapped();
    by_size_.erase({size, offset});
    return size;
  }

  std::map<Index, Index> by_offset_;
  std::set<std::pair<Index, Index>> by_size_;
  Index top_ = 0;
};

// An allocator of offsets that takes the gap of the same size that was freed last.
class Slots {
 public:
  Index take(Index size) {
    std::vector<Index>& offsets = free_[size];
    if (offsets.empty()) return std::exchange(top_, top_ + size);
    const Index offset = offsets.back();
    offsets.pop_back();
    return offset;
  }

  void give_back(Index offset, Index size) { free_[size].push_back(offset); }

 private:
  std::map<Index, std::vector<Index>> free_;
  Index top_ = 0;
};

template <class Allocator>
MemoryPlan place(std::span<const Lifetime> blocks) {
  std::vector<std::tuple<Index, bool, std::size_t>> events;  // The step, whether the block ends there, and the block.
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (blocks[i].size > 0) events.insert(events.end(), {{blocks[i].first, false, i}, {blocks[i].last, true, i}});
  }
  std::ranges::sort(events);

  MemoryPlan plan{std::vector<Index>(blocks.size())};
  Allocator allocator;
  for (const auto& [step, ends, i] : events) {
    if (ends) {
      allocator.give_back(plan.offsets[i], blocks[i].size);
    } else {
      plan.offsets[i] = allocator.take(blocks[i].size);
      plan.size = std::max(plan.size, plan.offsets[i] + blocks[i].size);
    }
  }
  return plan;
}

}  // namespace

MemoryPlan plan_memory(std::span<const Lifetime> blocks) { return place<Gaps>(blocks); }

MemoryPlan plan_memory_by_size(std::span<const Lifetime> blocks) { return place<Slots>(blocks); }

}  // namespace netc
