#pragma once

#include <condition_variable>
#include <mutex>

#include "base/shape.h"

namespace netc {

// Lets jobs run side by side while their needs fit. One that needs more than all runs alone.
class MemoryBudget {
 public:
  explicit MemoryBudget(Index bytes) : total_(bytes) {}

  // Waits until the bytes are free, and holds them for as long as it lives.
  class Share {
   public:
    Share(MemoryBudget& budget, Index bytes) : budget_(budget), bytes_(bytes) {
      std::unique_lock lock(budget.mutex_);
      budget.freed_.wait(lock, [&] { return budget.taken_ == 0 || budget.taken_ + bytes <= budget.total_; });
      budget.taken_ += bytes;
    }
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() {
      const std::scoped_lock lock(budget_.mutex_);
      budget_.taken_ -= bytes_;
      budget_.freed_.notify_all();
    }

   private:
    MemoryBudget& budget_;
    Index bytes_;
  };

 private:
  Index total_;
  Index taken_ = 0;
  std::mutex mutex_;
  std::condition_variable freed_;
};

}  // namespace netc
