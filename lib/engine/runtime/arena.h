#pragma once

#include <deque>
#include <list>
#include <memory>
#include <mutex>

#include "base/shape.h"

namespace netc {

// The memory of one run. Its blocks stay for the next, and are first touched by the threads that compute in them.
class Arena {
 public:
  // The next block, which holds anything, and lasts until rewind().
  float* take(Index floats);
  // An arena for one of several threads.
  Arena& part(Index index);
  void rewind();

  Index held_bytes() const;
  // Since rewind().
  Index taken_bytes() const;

 private:
  struct Block {
    std::shared_ptr<float> memory;
    Index floats = 0;
  };

  std::deque<Block> blocks_;
  std::size_t taken_blocks_ = 0;
  Index taken_floats_ = 0;
  std::list<Arena> parts_;
};

// The idle arenas of a model: that of the latest run, and others within a bound. Any thread may use it.
class ArenaPool {
 public:
  class Loan {
   public:
    explicit Loan(ArenaPool& pool);
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan();

    Arena& arena() { return borrowed_.front(); }

   private:
    ArenaPool& pool_;
    std::list<Arena> borrowed_;
  };

  void clear();

 private:
  std::mutex mutex_;
  std::list<Arena> idle_;  // The latest first.
};

}  // namespace netc
