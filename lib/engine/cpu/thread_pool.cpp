#include "cpu/thread_pool.h"

#include <hwy/cache_control.h>

#include <chrono>
#include <system_error>

#include "base/error.h"
#include "cpu/flush_denormals.h"

namespace netc::cpu {
namespace {

using Clock = std::chrono::steady_clock;

// Long enough to outlast a net's serial parts, since a wake-up costs as much as a small layer.
constexpr auto kSpinTime = std::chrono::microseconds(500);

// Returns false if `ready` is still false after about kSpinTime. Between bursts, other threads may have the core.
template <class Ready>
bool spin_until(const Ready& ready) {
  constexpr int kBurst = 512;
  Clock::time_point deadline;
  for (bool first = true; first || Clock::now() < deadline; first = false) {
    for (int i = 0; i < kBurst; ++i) {
      if (ready()) return true;
      hwy::Pause();
    }
    if (first) {
      deadline = Clock::now() + kSpinTime;
    } else {
      std::this_thread::yield();
    }
  }
  return false;
}

}  // namespace

void ThreadPool::Mailbox::post(State message) {
  if (state.exchange(message) == State::kAsleep) state.notify_one();
}

bool ThreadPool::Mailbox::take() {
  State expected = State::kPosted;
  return state.load(std::memory_order_relaxed) == expected && state.compare_exchange_strong(expected, State::kTaken);
}

ThreadPool::ThreadPool(Index threads) : mailboxes_(threads - 1) {
  try {
    for (Mailbox& mailbox : mailboxes_) workers_.emplace_back(serve, std::ref(mailbox), std::ssize(workers_) + 1);
  } catch (const std::system_error& error) {
    stop();
    fail(ErrorKind::kDevice, "cannot start {} threads: {}; ask for fewer", threads, error.code().message());
  }
}

ThreadPool::~ThreadPool() { stop(); }

void ThreadPool::stop() {
  for (Mailbox& mailbox : mailboxes_) mailbox.post(State::kStopped);
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::run_job(Index count, const Job& job) {
  for (Index i = 1; i < count; ++i) {
    mailboxes_[i - 1].job = job;
    mailboxes_[i - 1].post(State::kPosted);
  }
  job.function(job.task, 0);
  for (Index i = 1; i < count; ++i) {
    if (!mailboxes_[i - 1].take()) continue;
    job.function(job.task, i);
    mailboxes_[i - 1].state = State::kIdle;
  }
  for (Index i = 1; i < count; ++i) {
    const auto finished = [&] { return mailboxes_[i - 1].state.load(std::memory_order_acquire) != State::kTaken; };
    while (!spin_until(finished)) std::this_thread::yield();
  }
}

void ThreadPool::serve(Mailbox& mailbox, Index index) {
  const FlushDenormals flush;
  const auto has_mail = [&] {
    const State state = mailbox.state.load(std::memory_order_relaxed);
    return state == State::kPosted || state == State::kStopped;
  };
  while (mailbox.state != State::kStopped) {
    if (mailbox.take()) {
      mailbox.job.function(mailbox.job.task, index);
      mailbox.state.store(State::kIdle, std::memory_order_release);
    } else if (State idle = State::kIdle;
               !spin_until(has_mail) && mailbox.state.compare_exchange_strong(idle, State::kAsleep)) {
      mailbox.state.wait(State::kAsleep);
    }
  }
}

}  // namespace netc::cpu
