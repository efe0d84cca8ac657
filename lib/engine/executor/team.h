#pragma once

#include <algorithm>
#include <atomic>
#include <cstring>
#include <exception>
#include <span>

#include "base/shape.h"

namespace netc {

class Worker;

// The calling thread and the workers that it has leased, for jobs of a few microseconds. Task i goes to thread i, so
// that data stays in one core's cache from layer to layer, unless that thread is late: then the one that posted the
// task takes it, and so never waits for a thread that has no core. One thread at a time may use a team.
class Team {
 public:
  // The caller alone.
  Team() = default;
  // The first member stands for the caller, and is not used. Fewer members than `size` take the tasks in turn.
  Team(std::span<Worker* const> members, Index size)
      : members_(members.data()), present_(static_cast<int>(members.size())), size_(static_cast<int>(size)) {}

  // The threads that work is planned for.
  Index size() const { return size_; }

  // Calls task(i) for each i below `count`. An exception goes on to the caller, once every thread has ended.
  template <class Task>
  void run(Index count, const Task& task) const {
    if (count == 1) return task(0);
    static_assert(sizeof(Task) <= sizeof(Job::task) && std::is_trivially_copyable_v<Task>);
    Job job{[](const void* copy, Index index) { (*static_cast<const Task*>(copy))(index); }, members_,
            static_cast<int>(count), static_cast<short>(std::min<Index>(count, present_)), static_cast<short>(stride_)};
    std::memcpy(job.task, &task, sizeof(Task));
    if (const std::exception_ptr failure = job.run(0)) std::rethrow_exception(failure);
  }

  // The same for items of uneven length, each of which goes to the next free thread.
  template <class Item>
  void for_each(Index count, const Item& item) const {
    std::atomic<Index> next = 0;
    run(std::clamp<Index>(count, 1, present_), [&](Index) {
      for (Index i = next++; i < count; i = next++) item(i);
    });
  }

  // Splits a leased team into `count` equal ones, and calls task(i, team) on the first thread of each.
  template <class Task>
  void run_parts(Index count, const Task& task) const {
    Team leaders = *this;
    leaders.stride_ = std::max(present_ / static_cast<int>(count), 1);
    leaders.run(count, [this, count, &task](Index i) {
      const Index share = present_ / count;
      task(i, share > 1 ? Team({members_ + i * share, static_cast<std::size_t>(share)}, size_ / count) : Team());
    });
  }

 private:
  friend class Worker;

  // It is copied to each thread, so that one cache line brings that all it needs.
  struct Job {
    void (*function)(const void* task, Index index) = nullptr;
    Worker* const* members = nullptr;
    int tasks = 0;
    short threads = 0;
    short stride = 0;
    alignas(void*) std::byte task[32] = {};

    // Does the tasks of one thread and, through them, of those below it in a tree.
    std::exception_ptr run(int thread) const;
  };

  Worker* const* members_ = nullptr;
  int present_ = 1;
  int size_ = 1;
  int stride_ = 1;
};

// A thread of the pool, and its mailbox. Processors fetch cache lines in pairs.
class alignas(128) Worker {
 public:
  // Never returns.
  void serve();

 private:
  friend struct Team::Job;

  enum class State : int { kIdle, kAsleep, kPosted, kTaken };

  void post(const Team::Job& job, int thread);
  // Does the posted job, unless another thread has taken it.
  bool try_job();
  std::exception_ptr join();

  std::atomic<State> state_ = State::kIdle;
  int thread_ = 0;
  Team::Job job_;
  std::exception_ptr failure_;
};

}  // namespace netc
