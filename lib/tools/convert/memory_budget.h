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
    Share(MemoryBudget& budget, Index bytes);
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share();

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
