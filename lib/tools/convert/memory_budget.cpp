#include "convert/memory_budget.h"

namespace netc {

MemoryBudget::Share::Share(MemoryBudget& budget, Index bytes) : budget_(budget), bytes_(bytes) {
  std::unique_lock lock(budget.mutex_);
  budget.freed_.wait(lock, [&] { return budget.taken_ == 0 || budget.taken_ + bytes <= budget.total_; });
  budget.taken_ += bytes;
}

MemoryBudget::Share::~Share() {
  const std::scoped_lock lock(budget_.mutex_);
  budget_.taken_ -= bytes_;
  budget_.freed_.notify_all();
}

}  // namespace netc
