#pragma once

#include <algorithm>
#include <atomic>
#include <cstring>
#include <exception>
#include <thread>
#include <vector>

#include "base/shape.h"

namespace netc::cpu {

// Made for jobs of a few microseconds. Task i goes to thread i, so that data stays in one core's cache from layer to
// layer, unless that thread is late: then the caller takes the task, so it never waits for a thread that has no core.
class ThreadPool {
 public:
  // The caller counts as one.
  explicit ThreadPool(Index threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  Index size() const { return std::ssize(mailboxes_) + 1; }

  // Calls task(i), which must not throw, for each i below `count`, which is at most size().
  // Only one thread at a time may do this.
  template <class Task>
  void run(Index count, const Task& task) {
    if (count == 1) return task(0);
    static_assert(sizeof(Task) <= sizeof(Job::task) && std::is_trivially_copyable_v<Task>);
    Job job{[](const void* copy, Index index) { (*static_cast<const Task*>(copy))(index); }};
    std::memcpy(job.task, &task, sizeof(Task));
    run_job(count, job);
  }

  // The same for a task that may throw. The first exception goes on to the caller, once every task has ended.
  template <class Task>
  void run_catching(Index count, const Task& task) {
    std::atomic_flag has_failed;
    std::exception_ptr failure;
    run(count, [&](Index index) {
      try {
        task(index);
      } catch (...) {
        if (!has_failed.test_and_set()) failure = std::current_exception();
      }
    });
    if (failure) std::rethrow_exception(failure);
  }

  // Calls item(i), which may throw, for each i below `count`, which may be of any size.
  template <class Item>
  void for_each(Index count, const Item& item) {
    std::atomic<Index> next = 0;
    run_catching(std::clamp<Index>(count, 1, size()), [&](Index) {
      for (Index i = next++; i < count; i = next++) item(i);
    });
  }

 private:
  struct Job {
    void (*function)(const void* task, Index index) = nullptr;
    alignas(void*) std::byte task[48] = {};  // A copy, so that one cache line brings a thread all that it needs.
  };

  enum class State : int { kIdle, kAsleep, kPosted, kTaken, kStopped };

  // Processors fetch cache lines in pairs.
  struct alignas(128) Mailbox {
    std::atomic<State> state = State::kIdle;
    Job job;

    void post(State message);
    bool take();
  };

  void run_job(Index count, const Job& job);
  void stop();
  static void serve(Mailbox& mailbox, Index index);

  std::vector<Mailbox> mailboxes_;
  std::vector<std::thread> workers_;
};

}  // namespace netc::cpu
